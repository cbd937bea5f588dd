/** Maps the id of each host that has a memory of its own to the code that finds and reads it. */
import { claudeMemoryFiles } from "./claude/memory_files.ts";
import { codexMemoryFiles } from "./codex/memory_files.ts";
import { geminiMemoryFiles } from "./gemini/memory_files.ts";
import { hermesMemoryFiles } from "./hermes/memory_files.ts";
import { qwenMemoryFiles } from "./qwen/memory_files.ts";
import type { MemoryFiles, MemoryReader } from "./shared/memory/store.ts";

interface HostMemory {
  files: MemoryFiles;
  loadReader(): Promise<{ memory: MemoryReader }>;
}

export const HOST_MEMORIES: ReadonlyMap<string, HostMemory> = new Map<string, HostMemory>([
  ["claude", { files: claudeMemoryFiles, loadReader: () => import("./claude/memory.ts") }],
  ["codex", { files: codexMemoryFiles, loadReader: () => import("./codex/memory.ts") }],
  ["gemini", { files: geminiMemoryFiles, loadReader: () => import("./gemini/memory.ts") }],
  ["hermes", { files: hermesMemoryFiles, loadReader: () => import("./hermes/memory.ts") }],
  ["qwen", { files: qwenMemoryFiles, loadReader: () => import("./qwen/memory.ts") }],
]);
