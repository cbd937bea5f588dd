/** Every host. Adding one is a file in `catalog/` and a line here. Where two fit, the earlier wins. */
import type { Environment } from "../system/environment.ts";
import type { Fields } from "../system/json.ts";
import { addedHosts, type Host } from "./host.ts";

import "./catalog/claude.ts";
import "./catalog/claude_sdk.ts";
import "./catalog/codex.ts";
import "./catalog/gemini.ts";
import "./catalog/qwen.ts";
import "./catalog/copilot.ts";
import "./catalog/opencode.ts";
import "./catalog/kilo.ts";
import "./catalog/cline.ts";
import "./catalog/crush.ts";
import "./catalog/continue.ts";
import "./catalog/goose.ts";
import "./catalog/aider.ts";
import "./catalog/cursor.ts";
import "./catalog/antigravity.ts";
import "./catalog/vscode.ts";
import "./catalog/kiro.ts";
import "./catalog/windsurf.ts";
import "./catalog/devin.ts";
import "./catalog/droid.ts";
import "./catalog/trae.ts";
import "./catalog/junie.ts";
import "./catalog/openhands.ts";
import "./catalog/hermes.ts";
import "./catalog/amp.ts";
import "./catalog/grok.ts";
import "./catalog/grok_cli.ts";
import "./catalog/zed.ts";
import "./catalog/warp.ts";
import "./catalog/roo.ts";
import "./catalog/pi.ts";
import "./catalog/kimi.ts";
import "./catalog/openclaw.ts";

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
