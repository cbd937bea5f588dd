/** The other memory tools that `import --from` reads. */
import type { Environment } from "../../system/environment.ts";
import { basicMemory } from "./basic_memory.ts";
import { beads } from "./beads.ts";
import { claudeMem } from "./claude_mem.ts";
import { dejaVu } from "./deja_vu.ts";
import { engram } from "./engram.ts";
import { memoryBank } from "./memory_bank.ts";
import { mempalace } from "./mempalace.ts";
import { remnic } from "./remnic.ts";
import { serena } from "./serena.ts";
import { serverMemory } from "./server_memory.ts";
import { specMemo } from "./spec_memo.ts";
import type { MemoryTool } from "./tool.ts";

export const MEMORY_TOOLS: MemoryTool[] = [
  claudeMem,
  engram,
  specMemo,
  remnic,
  mempalace,
  basicMemory,
  serverMemory,
  serena,
  memoryBank,
  beads,
  dejaVu,
];

export interface DetectedStore {
  tool: string;
  path: string;
}

/** Finds the tools' stores in their default locations, without opening them. */
export async function detectToolStores(
  env: Environment,
  top: string | undefined,
): Promise<DetectedStore[]> {
  const detected: DetectedStore[] = [];
  for (const tool of MEMORY_TOOLS) {
    try {
      for (const { path } of await tool.find(env, top)) detected.push({ tool: tool.id, path });
    } catch {
      // The tool's settings are damaged. Only `--from` needs them, and it reports the error.
    }
  }
  return detected;
}
