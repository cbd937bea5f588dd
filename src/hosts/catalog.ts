/** Every host. Adding one is a file in `catalog/` and a line here. Where two fit, the earlier wins. */
import type { Environment } from "../system/environment.ts";
import type { Fields } from "../system/json.ts";
import { addedHosts, type Host } from "./host.ts";

import "./claude/host.ts";
import "./claude-sdk/host.ts";
import "./codex/host.ts";
import "./gemini/host.ts";
import "./qwen/host.ts";
import "./copilot/host.ts";
import "./opencode/host.ts";
import "./kilo/host.ts";
import "./cline/host.ts";
import "./crush/host.ts";
import "./continue/host.ts";
import "./goose/host.ts";
import "./aider/host.ts";
import "./cursor/host.ts";
import "./antigravity/host.ts";
import "./vscode/host.ts";
import "./kiro/host.ts";
import "./windsurf/host.ts";
import "./devin/host.ts";
import "./droid/host.ts";
import "./trae/host.ts";
import "./junie/host.ts";
import "./openhands/host.ts";
import "./hermes/host.ts";
import "./amp/host.ts";
import "./grok/host.ts";
import "./grok-cli/host.ts";
import "./zed/host.ts";
import "./warp/host.ts";
import "./roo/host.ts";
import "./pi/host.ts";
import "./kimi/host.ts";
import "./openclaw/host.ts";

export const HOSTS: readonly Host[] = addedHosts;

/** The host with this id or alias. */
export function findHost(name: string): Host | undefined {
  const wanted = name.trim().toLowerCase();
  return HOSTS.find(({ id, aliases }) => id === wanted || aliases?.includes(wanted));
}

/** The id that a name stands for. One that no host has may be a later release's, and stays. */
export function hostId(name: string | undefined): string | undefined {
  return name && (findHost(name)?.id ?? name);
}

/**
 * The host that really fired a hook: some run another's. The payload is asked first, because
 * variables are inherited when one agent starts another.
 */
export function hookingHost(registered: Host, payload: Fields, env: Environment): Host {
  const claims = ({ dialect }: Host): boolean => !!dialect?.claims?.(payload, registered.id, env);
  return HOSTS.find((host) => host !== registered && claims(host)) ??
    (claims(registered) ? registered : undefined) ??
    HOSTS.find(({ dialect }) =>
      dialect?.borrows?.from.includes(registered.id) && env.variables[dialect.borrows.variable]
    ) ?? registered;
}
