/** Kimi Code CLI: the files that `install` writes, and the features that the host supports. */
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import type { Artifact } from "../shared/install/artifact.ts";
import type { HookEvent } from "../shared/hooks/dialect.ts";
import type { HookBlocker, Host, ReadConfig, Site } from "../host.ts";
import {
  mcpEntry,
  ruleBlock,
  skillArtifacts,
  skipChannel,
} from "../shared/install/artifact_builders.ts";
import { commonEventName } from "../shared/hooks/event_names.ts";
import { HOOK_TIMEOUT_SECONDS, hookCommandLine } from "../shared/install/hook_registration.ts";
import { kimiHome, kimiHooks } from "./hooks.ts";

const configPath = ({ env }: Site): string => `${kimiHome(env)}/config.toml`;

const HOOKED_EVENTS: HookEvent[] = [
  "session-start",
  "prompt",
  "stop",
  "pre-compact",
  "session-end",
];
const VALID_HOOK_KEYS = ["event", "matcher", "command", "timeout"];
const VALID_EVENT_NAMES =
  /^(?:(?:Pre|Post)(?:ToolUse|Compact)|(?:PostToolUse|Stop)Failure|Permission(?:Request|Result)|UserPrompt(?:Submit|Queued)|(?:Turn|Task)Started|Stop|Interrupt|Session(?:Start|End|Heartbeat)|Subagent(?:Start|Stop)|Notification)$/;

function hookArtifacts(site: Site): Artifact[] {
  if (site.local) return [skipChannel("hooks", "Kimi Code runs the hooks in the home folder only")];
  return HOOKED_EVENTS.map((event) => ({
    channel: "hooks",
    type: "item",
    path: configPath(site),
    format: "toml",
    at: ["hooks"],
    toldBy: "event",
    value: {
      event: commonEventName(event),
      command: hookCommandLine(site, "kimi", event),
      timeout: HOOK_TIMEOUT_SECONDS,
    },
  }));
}

/** Returns why Kimi Code would reject a `[[hooks]]` entry, or undefined if the entry is valid. */
function describeHookProblem(hook: Fields): string | undefined {
  const { event, command, timeout = 1 } = hook;
  const unknownKey = Object.keys(hook).find((key) => !VALID_HOOK_KEYS.includes(key));
  if (unknownKey) return `the unknown key "${unknownKey}"`;
  if (!VALID_EVENT_NAMES.test(asText(event))) return `the unknown event "${asText(event)}"`;
  if (!firstText(command)) return "no command";
  const isTimeoutValid = Number.isInteger(timeout) && Number(timeout) >= 1 &&
    Number(timeout) <= 600;
  return isTimeoutValid ? undefined : "a timeout that is not from 1 to 600";
}

/** Reports invalid `[[hooks]]` entries. A single invalid entry makes Kimi Code run no hooks. */
function findInvalidHooks(site: Site, read: ReadConfig): HookBlocker[] {
  return asList(read(configPath(site), "toml").hooks).flatMap((hook, index) => {
    const problem = describeHookProblem(asFields(hook));
    const entry = `entry ${index + 1} of [[hooks]] in ${configPath(site)}`;
    return problem
      ? { message: `no hook runs, because ${entry} has ${problem}`, fix: `mend ${entry}` }
      : [];
  });
}

export const kimiHost: Host = {
  ...kimiHooks,
  tier: "hook",
  testedVersion: "2.1.0",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  mcp: { instructions: "no", roots: "no", clientNamePattern: /^kimi/ },
  program: "kimi",
  artifacts: (site) => [
    ...hookArtifacts(site),
    mcpEntry(
      `${site.local ? `${site.root}/.kimi-code` : kimiHome(site.env)}/mcp.json`,
      "json",
      site.server,
    ),
    ruleBlock(`${site.local ? site.root : kimiHome(site.env)}/AGENTS.md`),
    ...skillArtifacts(site),
  ],
  manualSteps: {
    hooks:
      "Kimi Code also shows the brief to you, and prints it under -p: set CARRYOVER_OFF=1 for a script that reads the output.",
  },
  hookBlockers: findInvalidHooks,
};
