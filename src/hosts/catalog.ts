/**
 * The list of all hosts, with everything that install and doctor need. Hooks and `search` load the
 * smaller list in `hooks.ts` instead.
 */
import type { Host } from "./host.ts";
import { hasIdOrAlias } from "./hooks.ts";
import { aiderHost } from "./aider/host.ts";
import { ampHost } from "./amp/host.ts";
import { antigravityHost } from "./antigravity/host.ts";
import { claudeSdkHost } from "./claude-sdk/host.ts";
import { claudeHost } from "./claude/host.ts";
import { clineHost } from "./cline/host.ts";
import { codexHost } from "./codex/host.ts";
import { continueHost } from "./continue/host.ts";
import { copilotHost } from "./copilot/host.ts";
import { crushHost } from "./crush/host.ts";
import { cursorHost } from "./cursor/host.ts";
import { devinHost } from "./devin/host.ts";
import { droidHost } from "./droid/host.ts";
import { geminiHost } from "./gemini/host.ts";
import { gooseHost } from "./goose/host.ts";
import { grokCliHost } from "./grok-cli/host.ts";
import { grokHost } from "./grok/host.ts";
import { hermesHost } from "./hermes/host.ts";
import { junieHost } from "./junie/host.ts";
import { kiloHost } from "./kilo/host.ts";
import { kimiHost } from "./kimi/host.ts";
import { kiroHost } from "./kiro/host.ts";
import { openclawHost } from "./openclaw/host.ts";
import { opencodeHost } from "./opencode/host.ts";
import { openhandsHost } from "./openhands/host.ts";
import { piHost } from "./pi/host.ts";
import { qwenHost } from "./qwen/host.ts";
import { rooHost } from "./roo/host.ts";
import { traeHost } from "./trae/host.ts";
import { vscodeHost } from "./vscode/host.ts";
import { warpHost } from "./warp/host.ts";
import { windsurfHost } from "./windsurf/host.ts";
import { zedHost } from "./zed/host.ts";

/** All hosts, in the same order as `HOOK_HOSTS`. */
export const HOSTS: readonly Host[] = [
  claudeHost,
  claudeSdkHost,
  codexHost,
  geminiHost,
  qwenHost,
  copilotHost,
  opencodeHost,
  kiloHost,
  clineHost,
  crushHost,
  continueHost,
  gooseHost,
  aiderHost,
  cursorHost,
  antigravityHost,
  vscodeHost,
  kiroHost,
  windsurfHost,
  devinHost,
  droidHost,
  traeHost,
  junieHost,
  openhandsHost,
  hermesHost,
  ampHost,
  grokHost,
  grokCliHost,
  zedHost,
  warpHost,
  rooHost,
  piHost,
  kimiHost,
  openclawHost,
];

/** Returns the host with this id or alias. */
export function findHost(name: string): Host | undefined {
  return HOSTS.find((host) => hasIdOrAlias(host, name));
}
