/** Crush keeps its database inside the project, so a clone may bring someone else's sessions. */
import type { HostHistory } from "../shared/history/store.ts";

export const crushHistory: HostHistory = { isInsideProject: true };
