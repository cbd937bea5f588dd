/**
 * Reads Factory Droid's transcripts. Messages hold content blocks as in Claude Code, and the other
 * record types are specific to Droid.
 */
import { asFields, asList, asText, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { readBlockMessage, textOf } from "../shared/transcripts/blocks.ts";
import { recordCommandCalls, takeCommandCall } from "../shared/transcripts/jobs.ts";
import {
  endingFromExitCode,
  shellCommandResult,
  toolResult,
  UNFINISHED,
} from "../shared/transcripts/results.ts";
import { filesIn, type Transcripts, type TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import { titleTurns, type ToolResult } from "../shared/transcripts/turns.ts";
import { basename } from "pathe";
import { folderFromVariable } from "../shared/folders.ts";

/** Matches a block that Droid adds after a prompt to hold a file that the prompt mentions. */
const MENTIONED_FILE = /^\s*Contents of [^\n]{1,1000}(?:\(lines|:\s*\n)/;

const EXIT_CODE_LINE = /^\[Process exited with code (-?\d+)\]$/gm;
/** Matches the result of a background command that ended at once, or of a silent command. */
const SUCCEEDED = /^(?:Background process completed \(PID|Command completed successfully$)/;
/** Matches the result of a background or timed-out command. Droid never logs its exit code. */
const OUTCOME_UNKNOWN = /^(?:Background process started|(?:Error: )?Command timed out after)/;

function readResult({ tool_use_id, is_error, content }: Fields, state: Fields): ToolResult {
  const output = textOf(content);
  const code = [...output.matchAll(EXIT_CODE_LINE)].at(-1)?.[1];
  const isCommand = takeCommandCall(state, tool_use_id) ||
    (code && output.trimEnd().endsWith(`${code}]`));
  if (!isCommand) return toolResult(tool_use_id, !is_error, output);
  if (OUTCOME_UNKNOWN.test(output)) return shellCommandResult(tool_use_id, output, UNFINISHED);
  const ending = is_error
    ? { code, failed: true }
    : endingFromExitCode(SUCCEEDED.test(output) ? 0 : code);
  return shellCommandResult(tool_use_id, output, ending);
}

function readDroidRecord(record: Fields, state: Fields): TurnsOrUnknown {
  const idAndTime = { id: firstText(record.id), at: parseTime(record.timestamp) };
  switch (record.type) {
    case "session_start": {
      const by = record.isSessionTitleManuallySet ? "person" : undefined;
      return [{
        type: "about",
        session: idAndTime.id,
        cwd: firstText(record.cwd),
        background: !!record.callingSessionId,
        parent: firstText(record.callingSessionId),
      }, ...titleTurns(firstText(record.sessionTitle, record.title), by)];
    }
    case "message": {
      const { role, content, visibility, timestamp } = asFields(record.message);
      // Reject pi's records, which look similar but also have a timestamp inside the message.
      if (timestamp) return undefined;
      if (visibility === "llm_only" || visibility === "user_only") return [];
      if (idAndTime.id?.startsWith("context-")) return [];
      const blocks = role === "user" && Array.isArray(content)
        ? asList(content).filter((block, index) =>
          index === 0 || !MENTIONED_FILE.test(textOf(block))
        )
        : content;
      const turns = readBlockMessage(
        role,
        blocks,
        idAndTime,
        undefined,
        (block) => readResult(block, state),
      );
      return turns && recordCommandCalls(state, turns);
    }
    case "todo_state": {
      const { todos } = toolCall("", "todo", Array.isArray(record.todos) ? record : record.todos);
      return todos ? [{ ...idAndTime, type: "todos", ...todos }] : [];
    }
    case "compaction_state":
      return [{ ...idAndTime, type: "summary", text: asText(record.summaryText) }];
    default:
      return /^(?:agent_turn|session)_/.test(asText(record.type)) ? [] : undefined;
  }
}

export const transcripts: Transcripts = {
  form: "lines",
  find: (env) =>
    filesIn(
      `${folderFromVariable(env, "FACTORY_HOME_OVERRIDE", "")}/.factory/sessions`,
      /\.jsonl$/,
    ),
  factsFromPath: (path) => ({ session: basename(path, ".jsonl") }),
  read: readDroidRecord,
  // Droid also forks the session when the user rewinds.
  forksCopyTurns: true,
};
