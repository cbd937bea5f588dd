/** Imports Kilo's older sessions, which have the same format as opencode's. */
import { jsonFilesHistory } from "../opencode/history.ts";
import type { History } from "../shared/history/store.ts";

export const kiloHistory: History = jsonFilesHistory("kilo");
