/** Maps the id of each host that has a memory of its own to the code that finds and reads it. */
import { claudeMemoryFiles } from "./claude/memory_files.ts";
import type { MemoryFiles, MemoryReader } from "./shared/memory/store.ts";

interface HostMemory {
  files: MemoryFiles;
  loadReader(): Promise<{ memory: MemoryReader }>;
}

export const HOST_MEMORIES: ReadonlyMap<string, HostMemory> = new Map<string, HostMemory>([
  ["claude", { files: claudeMemoryFiles, loadReader: () => import("./claude/memory.ts") }],
]);
