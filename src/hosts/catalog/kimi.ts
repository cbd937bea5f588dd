import { basename } from "pathe";
import { ownWords } from "../../conversation/own_words.ts";
import type { Environment } from "../../system/environment.ts";
import { exists, listNames, readState } from "../../system/files.ts";
import { asFields, asList, asText, type Fields, firstText, parseJson } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import type { Artifact } from "../artifact.ts";
import type { HookEvent } from "../dialects/dialect.ts";
import { plainReply, ROOMY } from "../dialects/replies.ts";
import { addHost, type Gate, type ReadConfig, type Site } from "../host.ts";
import { mcpEntry, movable, ruleBlock, skills, skip } from "../parts.ts";
import { commonName, hookCommand, TIMEOUT_SECONDS } from "../registration.ts";
import { type IdAndTime, textOf } from "../transcripts/blocks.ts";
import { toolResult } from "../transcripts/results.ts";
import { filesIn, type Reading } from "../transcripts/source.ts";
import { todoOf, toolCall } from "../transcripts/tools.ts";
import type { Turn } from "../transcripts/turns.ts";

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

function prompt({ type, input, origin }: Fields, idAndTime: IdAndTime): Turn[] {
  const { kind, trigger, skillActivations, ...called } = asFields(origin);
  if (trigger === "user-slash") {
    // The input is the skill's or the command's own text.
    const text = firstText(called.skillArgs, called.commandArgs);
    const name = asText(called.skillName ?? called.commandName);
    return [{
      ...idAndTime,
      ...text ? { type: "user", text, via: "command" } : { type: "skill", text: name },
    }];
  }
  if ((kind ?? "user") !== "user") return [];
  // Each skill that a prompt calls puts one part before it.
  const text = ownWords(textOf(asList(input).slice(asList(skillActivations).length)));
  const via = type === "turn.steer" ? "queued" : undefined;
  return text ? [{ ...idAndTime, type: "user", text, via }] : [];
}

function result({ toolCallId, result }: Fields, idAndTime: IdAndTime, state: Fields): Turn[] {
  const { output: content, isError } = asFields(result);
  const output = textOf(content);
  const told = toolResult(toolCallId, !isError, output);
  const plan = state.planning === told.call && /^## Approved Plan:\n([^]+)/m.exec(output)?.[1];
  const [refused, reason] =
    /^(?:Tool "[^"]+" was not run because [^.]+\.|User rejected the plan\.)(?: (?:Reason|Feedback):\s*([^]+))?/
      .exec(output) ?? [];
  const answers = Object.entries(
    asFields(asFields(output.startsWith('{"answers"') && parseJson(output)).answers),
  )
    .map(([question, answer]) => ({ question, answer: asText(answer) }));
  const refusal = refused && (isError || state.planning === told.call) &&
    { outcome: "failed" as const, cancelled: true, refusal: reason };
  return [
    { ...idAndTime, type: "result", ...told, answers, ...refusal },
    ...plan ? [{ ...idAndTime, type: "plan" as const, text: plan }] : [],
  ];
}

function step(event: Fields, at: number | undefined, state: Fields): Turn[] {
  const idAndTime = { id: firstText(event.uuid, event.parentUuid), at };
  if (event.type === "tool.result") return result(event, idAndTime, state);
  if (event.type === "tool.call") {
    if (event.name === "ExitPlanMode") state.planning = event.toolCallId;
    // The todo list has a record of its own, which is written only if the call was good.
    const call = { ...toolCall(event.toolCallId, event.name, event.args), todos: undefined };
    return [{ ...idAndTime, type: "tool", ...call }];
  }
  const { type, text } = asFields(event.part);
  return type === "text" ? [{ ...idAndTime, type: "agent", text: asText(text) }] : [];
}

function readRecord(record: Fields, state: Fields): Reading {
  const at = parseTime(record.time);
  switch (record.type) {
    case "turn.prompt":
    case "turn.steer": {
      const turns = prompt(record, { id: firstText(record.promptId, record.messageId), at });
      // An undo counts a skill that was called with no words too, which is no prompt of ours.
      const counted = record.type === "turn.prompt" ? turns.map(({ type }) => type) : [];
      state.turns = [...asList(state.turns), ...counted].slice(-50);
      return turns;
    }
    case "context.undo": {
      const turns = asList(state.turns);
      const undone = turns.splice(Math.max(0, turns.length - (Number(asText(record.count)) || 0)));
      state.turns = turns;
      return [{ at, type: "undo", prompts: undone.filter((type) => type === "user").length }];
    }
    case "context.append_loop_event":
      return step(asFields(record.event), at, state);
    case "tools.update_store":
      return record.key === "todo"
        ? [{ at, type: "todos", items: asList(record.value).map(todoOf), whole: true }]
        : [];
    case "context.apply_compaction":
      return [{ at, type: "summary", text: asText(record.summary) }, { type: "compacted" }];
    default:
      // The rest is bookkeeping, or repeats a turn together with what hooks added to it.
      return at || record.protocol_version ? [] : undefined;
  }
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
    read: readRecord,
    forks: true,
  },
});
