/**
 * Reads Grok Build's transcripts, which are logs of Agent Client Protocol (ACP) updates. One
 * message arrives as several consecutive chunks. `state.last` identifies the previous update, so
 * that a chunk can be joined to the chunk before.
 */
import { asFields, asList, asText, asTexts, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import {
  jobEndTurns,
  recordCommandCalls,
  recordJobStart,
  saveNote,
  takeCommandCall,
  takeNote,
} from "../shared/transcripts/jobs.ts";
import {
  endingFromExitCode,
  shellCommandResult,
  toolResult,
  UNFINISHED,
} from "../shared/transcripts/results.ts";
import { filesIn, type Transcripts, type TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { todoOf, toolCall } from "../shared/transcripts/tools.ts";
import {
  promptTurns,
  titleTurns,
  type ToolResult,
  type Turn,
} from "../shared/transcripts/turns.ts";
import { basename, dirname } from "pathe";
import { attempt } from "../../system/errors.ts";
import { readState, readText } from "../../system/files.ts";
import { grokHome } from "./hooks.ts";

/** Tool names for the ACP call kinds that are enough to tell what a call does. */
const TOOL_NAME_BY_KIND = new Map([["execute", "shell"], ["edit", "edit"], ["delete", "delete"]]);
/** Matches the updates that hold no message or action: first ACP's, then Grok Build's own. */
const IGNORED_UPDATES = new RegExp(
  "^(?:agent_thought_chunk|(?:available_commands|current_mode|config_option|session_info|usage)_update|" +
    "(?:auto|hooks?|image|memory|model|plugins?|response|scheduled_task|session|subagent)_\\w+|" +
    "diff_review|retry_state|feedback_request|relay_sync_status|last_turn_summary|monitor_event|" +
    "compaction_checkpoint|tool_call_delta_chunk|(?:workflow|goal)_updated|pending_interaction|" +
    "interaction_resolved|(?:turn|reasoning)_completed)$",
);

function readCall(update: Fields, at: number | undefined): Turn[] {
  const { toolCallId, kind, title, rawInput, locations } = update;
  const name = TOOL_NAME_BY_KIND.get(asText(kind)) ?? /^[\w.-]+$/.exec(asText(title))?.[0] ?? kind;
  const input = { files: locations, ...asFields(rawInput) };
  return [{ at, type: "tool", ...toolCall(toolCallId, name, input) }];
}

/** Returns the final result of a background task, if its notice or poll shows that it ended. */
function readBackgroundTask(task: unknown, at: number | undefined, state: Fields): Turn[] {
  const { task_id, exit_code, signal, status, explicitly_killed, output } = asFields(task);
  if (explicitly_killed || status === "cancelled") {
    return jobEndTurns(state, task_id, { at }, "killed");
  }
  return typeof exit_code === "number" && !signal
    ? jobEndTurns(state, task_id, { at }, { code: exit_code }, asText(output))
    : [];
}

function readResult({ toolCallId, status, content, rawOutput }: Fields, state: Fields): ToolResult {
  const raw = asFields(rawOutput);
  const displayedText = textOf(asList(content).map((item) => asFields(item).content));
  const text = firstText(displayedText, raw.output_for_prompt, raw.output, rawOutput);
  const [code, failed] = [raw.exit_code ?? raw.exitCode, status === "failed"];
  if (!takeCommandCall(state, toolCallId) && code === undefined) {
    return toolResult(toolCallId, !failed, text);
  }
  if (raw.type === "BackgroundTaskStarted") return recordJobStart(state, raw.task_id, toolCallId);
  // A command that was moved to the background also has a signal, and a meaningless exit code.
  if (raw.timed_out || raw.signal) return shellCommandResult(toolCallId, text, UNFINISHED);
  return shellCommandResult(toolCallId, text, failed ? { code, failed } : endingFromExitCode(code));
}

function readFinishedCall(update: Fields, at: number | undefined, state: Fields): Turn[] {
  if (update.status !== "completed" && update.status !== "failed") return [];
  // Skip the "started" result of a background task. `task_backgrounded` has already recorded the
  // start, and a short task may have ended since.
  if (takeNote(state, `detached ${asText(update.toolCallId)}`) !== undefined) return [];
  const { Result, MultiResult } = asFields(update.rawOutput);
  const polledTasks = [Result, ...asList(asFields(MultiResult).results)];
  return [
    { at, type: "result", ...readResult(update, state) },
    ...polledTasks.flatMap((task) => readBackgroundTask(task, at, state)),
  ];
}

function readPrompt(
  text: string,
  meta: Fields,
  at: number | undefined,
  continues: boolean,
): Turn[] {
  if (meta.hideFromScrollback) return [];
  if (continues) return [{ at, type: "user", text, continues }];
  const id = typeof meta.promptIndex === "number" ? `prompt ${meta.promptIndex}` : undefined;
  const typed = firstText(meta.displayText) ?? text;
  // Keep trailing white space, because another chunk of the prompt may follow.
  const trailingSpace = typed.slice(typed.trimEnd().length);
  return promptTurns(typed, { id, at }, "user_query")
    .map((turn) => turn.type === "user" ? { ...turn, text: turn.text + trailingSpace } : turn);
}

function readGrokUpdate(record: Fields, state: Fields): TurnsOrUnknown {
  const params = asFields(record.params);
  const update = asFields(params.update ?? record.update ?? record);
  const { sessionUpdate: kind, content } = update;
  if (typeof kind !== "string") return undefined;
  const meta = Object.assign(
    {},
    ...[record, params, update, content].map((part) => asFields(asFields(part)._meta)),
  ) as Fields;
  const at = parseTime(record.timestamp ?? meta.agentTimestampMs);
  const chunkGroup = `${kind}${asText(meta.promptIndex)}${
    meta.hideFromScrollback ? " hidden" : ""
  }`;
  const continues = state.last === chunkGroup;
  state.last = chunkGroup;
  switch (kind) {
    case "user_message_chunk":
      return readPrompt(textOf(content), meta, at, continues);
    case "agent_message_chunk":
      return [{ at, type: "agent", text: textOf(content), continues }];
    case "tool_call":
      return [
        ...recordCommandCalls(state, readCall(update, at)),
        ...readFinishedCall(update, at, state),
      ];
    case "tool_call_update":
      return readFinishedCall(update, at, state);
    case "task_backgrounded":
      saveNote(state, `detached ${asText(update.tool_call_id)}`, "");
      return [{
        at,
        type: "result",
        ...recordJobStart(state, update.task_id, update.tool_call_id),
      }];
    case "task_completed":
      return readBackgroundTask(update.task_snapshot, at, state);
    case "plan":
      return [{ at, type: "todos", items: asList(update.entries).map(todoOf), whole: true }];
    case "rewind_marker":
      return [{ at, type: "undo", to: `prompt ${asText(update.target_prompt_index)}` }];
    default:
      return IGNORED_UPDATES.test(kind) ? [] : undefined;
  }
}

/** Reads the title that the host keeps in a file beside the transcript. */
function readTitleFromSummary(path: string): Turn[] {
  const { generated_title, session_summary } = readState<Fields>(`${dirname(path)}/summary.json`) ??
    {};
  return titleTurns(firstText(generated_title, session_summary));
}

export const transcripts: Transcripts = {
  form: "lines",
  find: (env) => filesIn(`${grokHome(env)}/sessions`, /\/updates\.jsonl$/),
  factsFromPath(path) {
    const [session, project] = [dirname(path), dirname(dirname(path))];
    const summary = readState<Fields>(`${session}/summary.json`) ?? {};
    const [remote, ...otherRemotes] = asTexts(summary.git_remotes);
    return {
      session: basename(session),
      // The folder's name is the URL-encoded cwd. A cwd that is too long for a name is in `.cwd`.
      cwd: attempt(() =>
        readText(`${project}/.cwd`)?.trim() ?? decodeURIComponent(basename(project))
      ),
      remote,
      otherRemotes,
      commit: firstText(summary.head_commit),
      background: asText(summary.session_kind).startsWith("subagent"),
      parent: firstText(summary.parent_session_id),
    };
  },
  readSideFiles: readTitleFromSummary,
  read: readGrokUpdate,
  forksCopyTurns: true,
};
