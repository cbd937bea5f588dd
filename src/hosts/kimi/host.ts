import { basename } from "pathe";
import type { Environment } from "../../system/environment.ts";
import { exists, listNames, readState } from "../../system/files.ts";
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import type { Artifact } from "../shared/install/artifact.ts";
import type { HookEvent } from "../shared/hooks/dialect.ts";
import { plainReply, ROOMY } from "../shared/hooks/replies.ts";
import { addHost, type Gate, type ReadConfig, type Site } from "../host.ts";
import { mcpEntry, movable, ruleBlock, skills, skip } from "../shared/install/artifact_builders.ts";
import { commonName, hookCommand, TIMEOUT_SECONDS } from "../shared/install/hook_registration.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import { readKimiRecord } from "./transcript.ts";
import { filesIn } from "../shared/transcripts/source.ts";

const home = (env: Environment): string => movable(env, "KIMI_CODE_HOME", ".kimi-code");
const configPath = ({ env }: Site): string => `${home(env)}/config.toml`;

const EVENTS: HookEvent[] = ["session-start", "prompt", "stop", "pre-compact", "session-end"];
const HOOK_KEYS = ["event", "matcher", "command", "timeout"];
const EVENT_NAMES =
  /^(?:(?:Pre|Post)(?:ToolUse|Compact)|(?:PostToolUse|Stop)Failure|Permission(?:Request|Result)|UserPrompt(?:Submit|Queued)|(?:Turn|Task)Started|Stop|Interrupt|Session(?:Start|End|Heartbeat)|Subagent(?:Start|Stop)|Notification)$/;
/** Below a session's folder. Its subagents have folders beside `main`. */
const TRANSCRIPT = "/agents/main/wire.jsonl";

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

function faultIn(hook: Fields): string | undefined {
  const { event, command, timeout = 1 } = hook;
  const unknown = Object.keys(hook).find((key) => !HOOK_KEYS.includes(key));
  if (unknown) return `the unknown key "${unknown}"`;
  if (!EVENT_NAMES.test(asText(event))) return `the unknown event "${asText(event)}"`;
  if (!firstText(command)) return "no command";
  const isTimely = Number.isInteger(timeout) && Number(timeout) >= 1 && Number(timeout) <= 600;
  return isTimely ? undefined : "a timeout that is not from 1 to 600";
}

/** One entry that Kimi Code does not accept switches every hook off. */
function badHooks(site: Site, read: ReadConfig): Gate[] {
  return asList(read(configPath(site), "toml").hooks).flatMap((hook, index) => {
    const fault = faultIn(asFields(hook));
    const entry = `entry ${index + 1} of [[hooks]] in ${configPath(site)}`;
    return fault
      ? { message: `no hook runs, because ${entry} has ${fault}`, fix: `mend ${entry}` }
      : [];
  });
}

addHost({
  id: "kimi",
  name: "Kimi Code CLI",
  aliases: ["kimi-code"],
  tier: "hook",
  tested: "2.1.0",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  mcp: { instructions: "no", roots: "no", client: /^kimi/ },
  folders: (env) => [home(env)],
  program: "kimi",
  shell: { processes: ["kimi-code", "kimi"], knownByProcess: true, knownByTranscript: true },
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
  dialect: {
    read: ({ prompt }) => ({ prompt: textOf(prompt) || undefined }),
    injects: ["prompt"],
    lateBrief: ["prompt"],
    // It would inject an envelope as it stands.
    reply: plainReply,
    cap: ROOMY,
    resumeKeepsBrief: true,
    compaction: "pre-compact",
  },
  transcripts: {
    form: "lines",
    find: (env) => filesIn(`${home(env)}/sessions`, new RegExp(`${TRANSCRIPT}$`)),
    locate(env, session) {
      const sessions = `${home(env)}/sessions`;
      const folder = listNames(sessions).map((name) => `${sessions}/${name}/${session}`).find(
        exists,
      );
      return folder && folder + TRANSCRIPT;
    },
    describe(path) {
      if (!path.endsWith(TRANSCRIPT)) return {};
      const folder = path.slice(0, -TRANSCRIPT.length);
      const state = readState<Fields>(`${folder}/state.json`);
      return { session: basename(folder), cwd: firstText(state?.cwd, state?.workDir) };
    },
    read: readKimiRecord,
    forks: true,
  },
});
