/** Each host's history, by its id. It is kept apart from the catalog, which every hook loads. */
import type { Host } from "./host.ts";
import { aiderHistory } from "./stores/aider.ts";
import { antigravityHistory } from "./stores/antigravity.ts";
import { cursorHistory } from "./stores/cursor.ts";
import { devinHistory } from "./stores/devin.ts";
import { clineHistory, rooHistory } from "./stores/extension_tasks.ts";
import { geminiHistory } from "./stores/gemini.ts";
import { gooseHistory } from "./stores/goose.ts";
import { hermesHistory } from "./stores/hermes.ts";
import { opencodeHistory } from "./stores/opencode.ts";
import { openhandsHistory } from "./stores/openhands.ts";
import type { History } from "./stores/store.ts";
import { vscodeHistory } from "./stores/vscode.ts";
import { windsurfHistory } from "./stores/windsurf.ts";
import { zedHistory } from "./stores/zed.ts";

const HISTORIES: Record<string, History> = {
  aider: aiderHistory,
  antigravity: antigravityHistory,
  // Workflows and plugins keep logs in the folder that a session has beside its transcript.
  claude: { sideFiles: /\/projects\/[^/]+\/.+\/(?!agent-)[^/]+$/ },
  cline: { ...clineHistory, mistakenFor: "roo" },
  crush: { inProject: true },
  cursor: cursorHistory,
  devin: devinHistory,
  gemini: geminiHistory,
  goose: gooseHistory,
  hermes: hermesHistory,
  kilo: opencodeHistory("kilo"),
  opencode: opencodeHistory("opencode"),
  openhands: openhandsHistory,
  roo: rooHistory,
  vscode: vscodeHistory,
  windsurf: windsurfHistory,
  zed: zedHistory,
};

export function historyOf({ id }: Host): History {
  return HISTORIES[id] ?? {};
}

/** Whether `import` looks for a host's past sessions. */
export function hasHistory(host: Host): boolean {
  return !!(host.transcripts ?? historyOf(host).stores);
}
