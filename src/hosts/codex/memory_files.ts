/** Finds the files into which Codex consolidates its memories. */
import { basename } from "pathe";
import type { Environment } from "../../system/environment.ts";
import { exists } from "../../system/files.ts";
import { filesInStore, storesAt } from "../shared/memory/files.ts";
import type { MemoryFiles, MemoryStore } from "../shared/memory/store.ts";
import { codexHome } from "./hooks.ts";

export const SUMMARY_FILE = "memory_summary.md";
/** The input of a consolidation. The subfolders are input too, or skills. */
const INPUT_FILES = ["raw_memories.md", "phase2_workspace_diff.md"];

export const codexStores = (env: Environment): MemoryStore[] =>
  storesAt("machine", [`${codexHome(env)}/memories`, `${codexHome(env)}/memories_v2`]);

export const codexMemoryFiles: MemoryFiles = {
  storesOf: codexStores,
  filesIn: ({ path }) =>
    filesInStore(path).filter((file) =>
      basename(file) === SUMMARY_FILE
        // The second version's summary is made from the same sessions as the first version's.
        ? !exists(`${path}_v2/${SUMMARY_FILE}`)
        : !INPUT_FILES.includes(basename(file))
    ),
};
