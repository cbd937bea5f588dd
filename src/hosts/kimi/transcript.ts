/** Kimi Code's log of events. */
import { ownWords } from "../../text/messages/own_words.ts";
import { asFields, asList, asText, type Fields, firstText, parseJson } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import { endedJob, noteCommands, startedJob, takeCommand } from "../shared/transcripts/jobs.ts";
import {
  byExitCode,
  cancelledCall,
  ranCommand,
  toolResult,
  UNFINISHED,
} from "../shared/transcripts/results.ts";
import { filesIn, type Reading, type Transcripts } from "../shared/transcripts/source.ts";
import { todoOf, toolCall } from "../shared/transcripts/tools.ts";
import type { IdAndTime, ToolResult, Turn } from "../shared/transcripts/turns.ts";
import { basename } from "pathe";
import { readState } from "../../system/files.ts";
import { home, TRANSCRIPT } from "./hooks.ts";

/** The records that are bookkeeping, or repeat a turn together with what hooks added to it. */
const BOOKKEEPING =
  /^(?:metadata|forked|context\.(?:append_message|clear|undone)|turn\.(?:cancel|ended|step\.\w+)|(?:agent|config|cron|file_history|(?:full|micro)_compaction|goal|interaction|interruptionReminder|llm|mcp|permission|plan|(?:plan|swarm|tower)_mode|plugin|profile|prompt|runtime|task|token_counting|tools|usage)\.[\w.]+)$/;
const IN_BACKGROUND = /^task_id: (\S+)\npid: /;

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

/** Kimi Code flags every command that does not exit with 0. */
function commandResult(call: unknown, failed: boolean, output: string, state: Fields): ToolResult {
  const [, task] = IN_BACKGROUND.exec(output) ?? [];
  if (task && !failed) return startedJob(state, task, call);
  const end = failed ? output.slice(-1000) : "";
  if (/^Interrupted by user$/m.test(end)) return cancelledCall(call);
  const unfinished = /^Command killed by timeout/m.test(end);
  return ranCommand(call, output, { failed, endedWell: !failed, unfinished });
}

function taskEnd({ info, outputTail }: Fields, at: number | undefined, state: Fields): Turn[] {
  const { taskId, parentToolCallId, status, exitCode } = asFields(info);
  // A quick command ends before the result that says it has started.
  if (takeCommand(state, parentToolCallId)) startedJob(state, taskId, parentToolCallId);
  const hasExited = status === "completed" || status === "failed";
  const ending = status === "killed" ? "killed" : hasExited ? byExitCode(exitCode) : UNFINISHED;
  return endedJob(state, taskId, { at }, ending, asText(outputTail));
}

function result({ toolCallId, result }: Fields, idAndTime: IdAndTime, state: Fields): Turn[] {
  const { output: content, isError } = asFields(result);
  const output = textOf(content);
  const isCommand = takeCommand(state, toolCallId);
  if (!isCommand && IN_BACKGROUND.test(output)) return [];
  const told = isCommand
    ? commandResult(toolCallId, !!isError, output, state)
    : toolResult(toolCallId, !isError, output);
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

function step(event: Fields, at: number | undefined, state: Fields): Reading {
  const idAndTime = { id: firstText(event.uuid, event.parentUuid), at };
  if (event.type === "tool.result") return result(event, idAndTime, state);
  if (event.type === "tool.call") {
    if (event.name === "ExitPlanMode") state.planning = event.toolCallId;
    // The todo list has a record of its own, which is written only if the call was good.
    const call = { ...toolCall(event.toolCallId, event.name, event.args), todos: undefined };
    return noteCommands(state, [{ ...idAndTime, type: "tool", ...call }]);
  }
  if (event.type !== "content.part") return /^step\./.test(asText(event.type)) ? [] : undefined;
  const { type, text } = asFields(event.part);
  return type === "text" ? [{ ...idAndTime, type: "agent", text: asText(text) }] : [];
}

function readKimiRecord(record: Fields, state: Fields): Reading {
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
    case "task.terminated":
      return taskEnd(record, at, state);
    case "tools.update_store":
      return record.key === "todo"
        ? [{ at, type: "todos", items: asList(record.value).map(todoOf), whole: true }]
        : [];
    case "context.apply_compaction":
      return [{ at, type: "summary", text: asText(record.summary) }, { type: "compacted" }];
    default:
      return BOOKKEEPING.test(asText(record.type)) ? [] : undefined;
  }
}

export const transcripts: Transcripts = {
  form: "lines",
  find: (env) => filesIn(`${home(env)}/sessions`, new RegExp(`${TRANSCRIPT}$`)),
  describe(path) {
    if (!path.endsWith(TRANSCRIPT)) return {};
    const folder = path.slice(0, -TRANSCRIPT.length);
    const state = readState<Fields>(`${folder}/state.json`);
    return { session: basename(folder), cwd: firstText(state?.cwd, state?.workDir) };
  },
  read: readKimiRecord,
  forks: true,
};
