/** The list of all hosts, with only the fields that hooks need. Every hook loads this file. */
import type { Environment } from "../system/environment.ts";
import type { Fields } from "../system/json.ts";
import type { HookHost } from "./host.ts";
import { aiderHooks } from "./aider/hooks.ts";
import { ampHooks } from "./amp/hooks.ts";
import { antigravityHooks } from "./antigravity/hooks.ts";
import { claudeSdkHooks } from "./claude-sdk/hooks.ts";
import { claudeHooks } from "./claude/hooks.ts";
import { clineHooks } from "./cline/hooks.ts";
import { codexHooks } from "./codex/hooks.ts";
import { continueHooks } from "./continue/hooks.ts";
import { copilotHooks } from "./copilot/hooks.ts";
import { crushHooks } from "./crush/hooks.ts";
import { cursorHooks } from "./cursor/hooks.ts";
import { devinHooks } from "./devin/hooks.ts";
import { droidHooks } from "./droid/hooks.ts";
import { geminiHooks } from "./gemini/hooks.ts";
import { gooseHooks } from "./goose/hooks.ts";
import { grokCliHooks } from "./grok-cli/hooks.ts";
import { grokHooks } from "./grok/hooks.ts";
import { hermesHooks } from "./hermes/hooks.ts";
import { junieHooks } from "./junie/hooks.ts";
import { kiloHooks } from "./kilo/hooks.ts";
import { kimiHooks } from "./kimi/hooks.ts";
import { kiroHooks } from "./kiro/hooks.ts";
import { openclawHooks } from "./openclaw/hooks.ts";
import { opencodeHooks } from "./opencode/hooks.ts";
import { openhandsHooks } from "./openhands/hooks.ts";
import { piHooks } from "./pi/hooks.ts";
import { qwenHooks } from "./qwen/hooks.ts";
import { rooHooks } from "./roo/hooks.ts";
import { traeHooks } from "./trae/hooks.ts";
import { vscodeHooks } from "./vscode/hooks.ts";
import { warpHooks } from "./warp/hooks.ts";
import { windsurfHooks } from "./windsurf/hooks.ts";
import { zedHooks } from "./zed/hooks.ts";

/** The order matters: when a hook's payload matches two hosts, the earlier host is chosen. */
export const HOOK_HOSTS: readonly HookHost[] = [
  claudeHooks,
  claudeSdkHooks,
  codexHooks,
  geminiHooks,
  qwenHooks,
  copilotHooks,
  opencodeHooks,
  kiloHooks,
  clineHooks,
  crushHooks,
  continueHooks,
  gooseHooks,
  aiderHooks,
  cursorHooks,
  antigravityHooks,
  vscodeHooks,
  kiroHooks,
  windsurfHooks,
  devinHooks,
  droidHooks,
  traeHooks,
  junieHooks,
  openhandsHooks,
  hermesHooks,
  ampHooks,
  grokHooks,
  grokCliHooks,
  zedHooks,
  warpHooks,
  rooHooks,
  piHooks,
  kimiHooks,
  openclawHooks,
];

/** Whether `name` is the host's id or one of its aliases. */
export function hasIdOrAlias({ id, aliases }: HookHost, name: string): boolean {
  const wanted = name.trim().toLowerCase();
  return id === wanted || !!aliases?.includes(wanted);
}

/** Returns the host with this id or alias. */
export function findHookHost(name: string): HookHost | undefined {
  return HOOK_HOSTS.find((host) => hasIdOrAlias(host, name));
}

/**
 * Resolves an alias to the host's id. An unknown name is returned unchanged, because it may be a
 * host that a later release supports.
 */
export function canonicalHostId(name: string | undefined): string | undefined {
  return name && (findHookHost(name)?.id ?? name);
}

/**
 * Returns the host that actually fired a hook. This may differ from the host that the hook was
 * registered for: Cursor, for example, also runs Claude Code's hooks. The payload is checked before
 * environment variables, because variables are inherited when one agent starts another.
 */
export function hostThatFiredHook(
  registered: HookHost,
  payload: Fields,
  env: Environment,
): HookHost {
  const ownsPayload = ({ dialect }: HookHost): boolean =>
    !!dialect?.ownsPayload?.(payload, registered.id, env);
  return HOOK_HOSTS.find((host) => host !== registered && ownsPayload(host)) ??
    (ownsPayload(registered) ? registered : undefined) ??
    HOOK_HOSTS.find(({ dialect }) =>
      dialect?.runsHooksOf?.from.includes(registered.id) &&
      env.variables[dialect.runsHooksOf.variable]
    ) ?? registered;
}
