/**
 * Reads the messages of Cline's CLI, and of its extension from version 4. A session is one JSON
 * document of messages with Claude-style blocks.
 */
import {
  asFields,
  asList,
  asText,
  type Fields,
  firstText,
  isFields,
  parseJsonWithDepthLimit,
} from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { readBlockMessage, textOf } from "../shared/transcripts/blocks.ts";
import {
  RESULT_HEADING,
  textBetweenTags,
  userTextIn,
  userTextInResult,
  withoutInstructions,
} from "./extension_prompts.ts";
import { cancelledCall, shellCommandResult, toolResult } from "../shared/transcripts/results.ts";
import { readAll, type TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import type { ToolResult, Turn } from "../shared/transcripts/turns.ts";

const SHELL_TOOL = "run_commands";
/**
 * Matches a command that has not finished. Cline's own flag is misleading here: it reports a
 * command that was left running as a success, and a timeout as a failure.
 */
const UNFINISHED =
  /^(?:\[Command is still running\.|The user chose to proceed while the command|The command was still starting or running|\[Command completion could not be observed|Command failed: Command timed out after)/;
const STOPPED = /^(?:\[Terminal closed while|Command failed: Command (?:was |execution )?aborted)/;
const DENIED =
  /^(?:Tool "[^"]*" was (?:denied|not approved)|(?:The u|U)ser denied |Tool execution was cancelled)/;

/** Matches user messages that the host generated. Few of them are marked as generated. */
const HOST_PROMPT =
  /^(?:\[SYSTEM\] |\[TASK RESUMPTION\]|The user approved switching to act mode\. Continue with|System-delivered teammate |Detected \d+ consecutive identical calls|Stopped after \d+\/\d+ consecutive mistakes|mistake_limit_reached: retry with a different approach, validate|Warning: this is a legacy conversation)/;
/** Matches the `metadata.kind` of the generated messages that are marked. */
const HOST_MESSAGE_KINDS =
  /^(?:(?:auto|manual)_compaction|compaction_budget_emergency|completion_reminder|(?:loop_detection|mistake_stop|recovery)_notice)$/;

/** Combines the outcomes of all the commands in one `run_commands` call into one result. */
function commandsResult(call: unknown, outcomes: Fields[]): ToolResult {
  const commands = outcomes.map(({ result, error, success }) => ({
    text: firstText(result, error) ?? "",
    success,
  }));
  const ended = commands.filter(({ text }) => !UNFINISHED.test(text));
  const failed = ended.filter(({ success }) => success === false);
  const output = textOf((failed.length > 0 ? failed : commands).map(({ text }) => text));
  if (failed.length === 0) {
    return shellCommandResult(call, output, {
      endedWell: true,
      unfinished: ended.length < commands.length,
    });
  }
  return failed.every(({ text }) => STOPPED.test(text))
    ? cancelledCall(call)
    : shellCommandResult(call, output, { failed: true });
}

/**
 * Reads a tool's result. It lists one outcome for each command or file, and `is_error` is not set
 * when one of them failed.
 */
export function readClineResult(
  { tool_use_id: call, name = SHELL_TOOL, is_error, content }: Fields,
): ToolResult {
  // A result that is not a list is stored as a JSON string.
  const isJson = typeof content === "string" && /^\[?\{"(?:query|error)":/.test(content);
  const parsedContent = isJson ? parseJsonWithDepthLimit(content) ?? content : content;
  const outcomes = [parsedContent].flat().map(asFields).filter((item) => "success" in item);
  if (outcomes.length > 0) {
    return name === SHELL_TOOL && !is_error
      ? commandsResult(call, outcomes)
      : toolResult(call, !is_error && outcomes.every(({ success }) => success !== false));
  }
  const output = firstText(asFields(parsedContent).error) ?? textOf(content);
  if (is_error && DENIED.test(output)) {
    return { ...cancelledCall(call), refusal: textBetweenTags(output, "feedback") };
  }
  const answers = !is_error && /^ask_/.test(asText(name)) ? [{ answer: output }] : undefined;
  return { ...toolResult(call, !is_error, output), answers };
}

/**
 * Normalises the shell tool's input to `{ commands }`. Cline also accepts a bare command, a list,
 * or either as a JSON string. Other tools' input is returned unchanged.
 */
export function normaliseClineInput(name: unknown, input: unknown): unknown {
  if (name !== SHELL_TOOL) return input;
  const parseIfJson = (value: unknown): unknown =>
    typeof value === "string" && /^(?:\[\s*["{]|\{\s*")/.test(value)
      ? parseJsonWithDepthLimit(value) ?? value
      : value;
  const parsedInput = parseIfJson(input);
  if (!isFields(parsedInput)) return { commands: parsedInput };
  return parsedInput.args
    ? { commands: parsedInput }
    : { ...parsedInput, commands: parseIfJson(parsedInput.commands) };
}

/** Converts `<user_command slash="name">args</user_command>` back to `/name args`. */
function restoreSlashCommand(block: Fields): Fields {
  const [, name, words] =
    /<user_command slash="([\w:-]+)">([^]*)<\/user_command>/.exec(textOf(block)) ?? [];
  return name ? { type: "text", text: `/${name} ${words}` } : block;
}

/**
 * Returns a user message's blocks as the user typed them. When a task from an older extension is
 * resumed, Cline copies its messages with the tool results as text, and those results are dropped.
 */
function promptBlocks(blocks: Fields[]): Fields[] {
  const texts = blocks.map((block) => withoutInstructions(textOf(block)));
  const isCopied = !texts.some((text) => text.startsWith("<user_input")) &&
    texts.some((text) => text.startsWith("<environment_details>") || RESULT_HEADING.test(text));
  if (!isCopied) return blocks.map(restoreSlashCommand);
  let pendingTool: string | undefined;
  return texts.map((text, index) => {
    const [heading = "", tool = pendingTool] = RESULT_HEADING.exec(text) ?? [];
    const body = text.slice(heading.length);
    pendingTool = heading && !body ? tool : undefined;
    const block = blocks[index] ?? {};
    return block.type === "text"
      ? { type: "text", text: tool ? userTextInResult(tool, body) : userTextIn(body) }
      : block;
  });
}

function withoutHostPrompts(turn: Turn): Turn[] {
  if (turn.type !== "user") return [turn];
  // After repeated mistakes, Cline asks the user for advice and puts this label in front of it.
  const text = turn.text.replace(/^mistake_limit_reached: /, "");
  return HOST_PROMPT.test(turn.text) ? [] : [{ ...turn, text }];
}

export function readClineMessage({ id, ts, role, content, metadata }: Fields): TurnsOrUnknown {
  const { displayRole, kind, summary } = asFields(metadata);
  const idAndTime = { id: firstText(id), at: parseTime(ts) };
  if (kind === "compaction_summary") {
    return [{ ...idAndTime, type: "summary", text: firstText(summary) ?? textOf(content) }];
  }
  if (displayRole === "error") return [{ ...idAndTime, type: "turn-end", interrupted: true }];
  if (/^(?:system|status)$/.test(asText(displayRole)) || HOST_MESSAGE_KINDS.test(asText(kind))) {
    return [];
  }
  const rawBlocks = asList(content).map((block) =>
    typeof block === "string" ? { type: "text", text: block } : asFields(block)
  );
  const blocks = role === "user" ? promptBlocks(rawBlocks) : rawBlocks.map((block): Fields => ({
    ...block,
    input: normaliseClineInput(block.name, block.input),
  }));
  const messageContent = Array.isArray(content) ? blocks : content;
  const turns = readBlockMessage(role, messageContent, idAndTime, "user_input", readClineResult);
  // In a non-interactive run, the agent passes its final answer to this tool.
  const finalAnswers = blocks.filter(({ type, name }) =>
    type === "tool_use" && name === "submit_and_exit"
  )
    .map(({ input }): Turn => ({
      ...idAndTime,
      type: "agent",
      text: asText(asFields(input).summary),
    }));
  return turns && [...turns.flatMap(withoutHostPrompts), ...finalAnswers];
}

export function readClineDocument({ sessionId, agent, messages }: Fields): TurnsOrUnknown {
  const turns = Array.isArray(messages)
    ? readAll(asList(messages).map(asFields), readClineMessage)
    : undefined;
  const background = (agent ?? "lead") !== "lead";
  return turns && [{ type: "about", session: firstText(sessionId), background }, ...turns];
}
