/** Kilo's older sessions, which are stored as opencode's are. */
import { jsonFilesHistory } from "../opencode/history.ts";
import type { History } from "../shared/history/store.ts";

export const kiloHistory: History = jsonFilesHistory("kilo");
