/** Kimi Code CLI: the files that `install` writes, and the features that the host supports. */
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import type { Artifact } from "../shared/install/artifact.ts";
import type { HookEvent } from "../shared/hooks/dialect.ts";
import type { Gate, Host, ReadConfig, Site } from "../host.ts";
import { mcpEntry, ruleBlock, skills, skip } from "../shared/install/artifact_builders.ts";
import { commonName } from "../shared/hooks/event_names.ts";
import { hookCommand, TIMEOUT_SECONDS } from "../shared/install/hook_registration.ts";
import { home, kimiHooks } from "./hooks.ts";

const configPath = ({ env }: Site): string => `${home(env)}/config.toml`;

const EVENTS: HookEvent[] = ["session-start", "prompt", "stop", "pre-compact", "session-end"];
const HOOK_KEYS = ["event", "matcher", "command", "timeout"];
const EVENT_NAMES =
  /^(?:(?:Pre|Post)(?:ToolUse|Compact)|(?:PostToolUse|Stop)Failure|Permission(?:Request|Result)|UserPrompt(?:Submit|Queued)|(?:Turn|Task)Started|Stop|Interrupt|Session(?:Start|End|Heartbeat)|Subagent(?:Start|Stop)|Notification)$/;

function hooks(site: Site): Artifact[] {
  if (site.local) return [skip("hooks", "Kimi Code runs the hooks in the home folder only")];
  return EVENTS.map((event) => ({
    channel: "hooks",
    type: "item",
    path: configPath(site),
    format: "toml",
    at: ["hooks"],
    toldBy: "event",
    value: {
      event: commonName(event),
      command: hookCommand(site, "kimi", event),
      timeout: TIMEOUT_SECONDS,
    },
  }));
}

/** Returns why Kimi Code would reject a `[[hooks]]` entry, or undefined if the entry is valid. */
function faultIn(hook: Fields): string | undefined {
  const { event, command, timeout = 1 } = hook;
  const unknown = Object.keys(hook).find((key) => !HOOK_KEYS.includes(key));
  if (unknown) return `the unknown key "${unknown}"`;
  if (!EVENT_NAMES.test(asText(event))) return `the unknown event "${asText(event)}"`;
  if (!firstText(command)) return "no command";
  const isTimely = Number.isInteger(timeout) && Number(timeout) >= 1 && Number(timeout) <= 600;
  return isTimely ? undefined : "a timeout that is not from 1 to 600";
}

/** Reports invalid `[[hooks]]` entries. A single invalid entry makes Kimi Code run no hooks. */
function badHooks(site: Site, read: ReadConfig): Gate[] {
  return asList(read(configPath(site), "toml").hooks).flatMap((hook, index) => {
    const fault = faultIn(asFields(hook));
    const entry = `entry ${index + 1} of [[hooks]] in ${configPath(site)}`;
    return fault
      ? { message: `no hook runs, because ${entry} has ${fault}`, fix: `mend ${entry}` }
      : [];
  });
}

export const kimiHost: Host = {
  ...kimiHooks,
  tier: "hook",
  tested: "2.1.0",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  mcp: { instructions: "no", roots: "no", client: /^kimi/ },
  program: "kimi",
  artifacts: (site) => [
    ...hooks(site),
    mcpEntry(
      `${site.local ? `${site.root}/.kimi-code` : home(site.env)}/mcp.json`,
      "json",
      site.server,
    ),
    ruleBlock(`${site.local ? site.root : home(site.env)}/AGENTS.md`),
    ...skills(site),
  ],
  steps: {
    hooks:
      "Kimi Code also shows the brief to you, and prints it under -p: set CARRYOVER_OFF=1 for a script that reads the output.",
  },
  gates: badHooks,
};
