/**
 * Maps each host id to the code that finds and reads the host's past sessions for `import`. This
 * table is separate from the host list, so that hooks do not load these readers.
 */
import type { HookHost } from "./host.ts";
import { aiderHistory } from "./aider/history.ts";
import { antigravityHistory } from "./antigravity/history.ts";
import { claudeHistory } from "./claude/history.ts";
import { clineHistory } from "./cline/history.ts";
import { crushHistory } from "./crush/history.ts";
import { cursorHistory } from "./cursor/history.ts";
import { devinHistory } from "./devin/history.ts";
import { geminiHistory } from "./gemini/history.ts";
import { gooseHistory } from "./goose/history.ts";
import { hermesHistory } from "./hermes/history.ts";
import { kiloHistory } from "./kilo/history.ts";
import { opencodeHistory } from "./opencode/history.ts";
import { openhandsHistory } from "./openhands/history.ts";
import { rooHistory } from "./roo/history.ts";
import { vscodeHistory } from "./vscode/history.ts";
import { windsurfHistory } from "./windsurf/history.ts";
import { zedHistory } from "./zed/history.ts";
import type { HostHistory } from "./shared/history/store.ts";
import { hasTranscripts } from "./transcripts.ts";

const HISTORIES: Record<string, HostHistory> = {
  aider: aiderHistory,
  antigravity: antigravityHistory,
  claude: claudeHistory,
  cline: clineHistory,
  crush: crushHistory,
  cursor: cursorHistory,
  devin: devinHistory,
  gemini: geminiHistory,
  goose: gooseHistory,
  hermes: hermesHistory,
  kilo: kiloHistory,
  opencode: opencodeHistory,
  openhands: openhandsHistory,
  roo: rooHistory,
  vscode: vscodeHistory,
  windsurf: windsurfHistory,
  zed: zedHistory,
};

export function hostHistoryOf({ id }: HookHost): HostHistory {
  return HISTORIES[id] ?? {};
}

/** Whether `import` can read the host's past sessions, from transcripts or from another store. */
export function hasHistory(host: HookHost): boolean {
  return hasTranscripts(host) || !!hostHistoryOf(host).stores;
}
