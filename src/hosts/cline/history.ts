/** The past tasks of Cline's editor extension. */
import type { HostHistory } from "../shared/history/store.ts";
import { taskHistory } from "./extension_tasks.ts";
import { clineTaskFiles } from "./history_files.ts";

export const clineHistory: HostHistory = {
  ...taskHistory(/^(?!.*\.roo-cline\/).*\/api_conversation_history\.json$/, clineTaskFiles),
  formerlyStoredAs: "roo",
};
