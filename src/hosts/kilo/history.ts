/** Imports Kilo's older sessions, which have the same format as opencode's. */
import { jsonFilesHistory } from "../opencode/history.ts";
import type { HostHistory } from "../shared/history/store.ts";

export const kiloHistory: HostHistory = jsonFilesHistory("kilo");
