/** Every host. Adding one is a file beside this and a line here. */
import type { Environment } from "../system/environment.ts";
import type { Fields } from "../system/json.ts";
import type { Host } from "./host.ts";
import { aider } from "./aider.ts";
import { amp } from "./amp.ts";
import { antigravity } from "./antigravity.ts";
import { claude } from "./claude.ts";
import { claudeSdk } from "./claude_sdk.ts";
import { cline } from "./cline.ts";
import { codex } from "./codex.ts";
import { continueDev } from "./continue.ts";
import { copilot } from "./copilot.ts";
import { crush } from "./crush.ts";
import { cursor } from "./cursor.ts";
import { devin } from "./devin.ts";
import { droid } from "./droid.ts";
import { gemini } from "./gemini.ts";
import { goose } from "./goose.ts";
import { grok } from "./grok.ts";
import { grokCli } from "./grok_cli.ts";
import { hermes } from "./hermes.ts";
import { junie } from "./junie.ts";
import { kilo } from "./kilo.ts";
import { kiro } from "./kiro.ts";
import { opencode } from "./opencode.ts";
import { openhands } from "./openhands.ts";
import { qwen } from "./qwen.ts";
import { roo } from "./roo.ts";
import { trae } from "./trae.ts";
import { vscode } from "./vscode.ts";
import { warp } from "./warp.ts";
import { windsurf } from "./windsurf.ts";
import { zed } from "./zed.ts";

export const HOSTS: readonly Host[] = [
  claude,
  claudeSdk,
  codex,
  gemini,
  qwen,
  copilot,
  opencode,
  kilo,
  cline,
  crush,
  continueDev,
  goose,
  aider,
  cursor,
  antigravity,
  vscode,
  kiro,
  windsurf,
  devin,
  droid,
  trae,
  junie,
  openhands,
  hermes,
  amp,
  grok,
  grokCli,
  zed,
  warp,
  roo,
];

/** The host with this id or alias. */
export function findHost(name: string): Host | undefined {
  return HOSTS.find(({ id, aliases }) => id === name || aliases?.includes(name));
}

/**
 * The host that really fired a hook: some run another's. The payload is asked first, because
 * variables are inherited when one agent starts another.
 */
export function firingHost(registered: Host, payload: Fields, env: Environment): Host {
  const claims = ({ dialect }: Host): boolean => !!dialect?.claims?.(payload, registered.id, env);
  return HOSTS.find((host) => host !== registered && claims(host)) ??
    (claims(registered) ? registered : undefined) ??
    HOSTS.find(({ dialect }) =>
      dialect?.borrows?.from.includes(registered.id) && env.variables[dialect.borrows.variable]
    ) ?? registered;
}

/** The host whose agent is running this command in its shell, if one is. */
export function callingHost({ variables }: Environment): Host | undefined {
  return HOSTS.find(({ shellVariable }) => shellVariable && variables[shellVariable]);
}
