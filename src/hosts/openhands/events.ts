/** Converts OpenHands's events to turns. */
import { asFields, asText, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import type { TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { toolCall } from "../shared/transcripts/tools.ts";
import { type IdAndTime, promptTurns, type Turn } from "../shared/transcripts/turns.ts";
import { cancelledTurn, commandResultTurn, resultTurn } from "../shared/history/turn_builders.ts";

const IGNORED_EVENTS = new Set([
  "CondensationRequest",
  "CondensationSummaryEvent",
  "ConversationErrorEvent",
  "ConversationStateUpdateEvent",
  "HookExecutionEvent",
  "InterruptEvent",
  "LLMCompletionLogEvent",
  "PauseEvent",
  "ServerErrorEvent",
  "StreamingDeltaEvent",
  "SystemPromptEvent",
  "TokenEvent",
]);

/**
 * Matches messages that OpenHands itself sends with the source `user`: from its critic, its goal
 * loop or a content filter, or after a malformed tool call.
 */
const HOST_GENERATED_PROMPT = new RegExp(
  "^(?:The task appears incomplete \\(iteration \\d|The goal is NOT yet complete \\(audit iteration|" +
    "Resuming a goal that was paused or interrupted\\. Re-check|" +
    "Your previous response was blocked by the model's content filter|" +
    "Your last response did not include a function call or a message|" +
    "Parameter '[^'\\n]*' is (?:not allowed for function '|expected to be (?:an integer\\.|an array\\.|one of \\[))|" +
    "Missing required parameters for function '|Function '[^'\\n]*' not found in available tools)",
);

const STILL_RUNNING_EXIT_CODE = -1;

/**
 * The state of the agent's terminal, which runs one command at a time. While a command is running,
 * later calls wait for the command or send input to it.
 */
interface TerminalState {
  kindByCall: Map<string, "command" | "wait" | "interrupt" | "reset">;
  runningCall?: string;
}

function actionTurns(event: Fields, idAndTime: IdAndTime, { kindByCall }: TerminalState): Turn[] {
  const action = asFields(event.action);
  // With `is_input`, the text is typed into a program that is running.
  const call = toolCall(event.tool_call_id, event.tool_name, action.is_input ? {} : action);
  const typed = asText(action.command).trim();
  if (call.command) kindByCall.set(call.call, "command");
  else if (action.reset) kindByCall.set(call.call, "reset");
  else if (action.is_input || action.command === "") {
    kindByCall.set(call.call, /^C-[cz\\]$/i.test(typed) ? "interrupt" : "wait");
  }
  return [{ ...idAndTime, type: "tool", ...call }];
}

function observationTurns(event: Fields, idAndTime: IdAndTime, terminal: TerminalState): Turn[] {
  const call = asText(event.tool_call_id);
  const { content, output, exit_code, metadata, is_error } = asFields(event.observation);
  const text = textOf(content ?? output);
  const code = exit_code ?? asFields(metadata).exit_code;
  const hasEnded = typeof code === "number" && code !== STILL_RUNNING_EXIT_CODE;
  const kind = terminal.kindByCall.get(call);
  if (kind === "command") {
    // An error without an exit code means that the terminal refused to run the command.
    const cancelled = !!is_error && !hasEnded;
    if (!cancelled) terminal.runningCall = hasEnded ? undefined : call;
    const ending = { code, failed: !!is_error, unfinished: !hasEnded };
    return [commandResultTurn(idAndTime, call, text, ending, { cancelled })];
  }
  const callResult = resultTurn(idAndTime, call, !is_error, text);
  const { runningCall } = terminal;
  if (!kind || !runningCall || !hasEnded) return [callResult];
  terminal.runningCall = undefined;
  const cancelled = kind !== "wait";
  return [
    callResult,
    commandResultTurn(idAndTime, runningCall, text, { code, failed: cancelled }, { cancelled }),
  ];
}

function readEvent(event: Fields, terminal: TerminalState): TurnsOrUnknown {
  // OpenHands's timestamps are in local time, without a time zone.
  const idAndTime = { id: firstText(event.id), at: parseTime(event.timestamp) };
  const { tool_name: name, tool_call_id: call } = event;
  switch (event.kind) {
    case "MessageEvent": {
      const { role, content } = asFields(event.llm_message);
      const text = textOf(content);
      if (role === "assistant") return [{ ...idAndTime, type: "agent", text }];
      const isFromUser = role === "user" && (event.source ?? "user") === "user";
      return isFromUser && !HOST_GENERATED_PROMPT.test(text) ? promptTurns(text, idAndTime) : [];
    }
    case "ActionEvent":
      if (name === "finish") {
        return [{ ...idAndTime, type: "agent", text: asText(asFields(event.action).message) }];
      }
      return name === "think" ? [] : actionTurns(event, idAndTime, terminal);
    case "ObservationEvent":
      if (name === "finish" || name === "think") return [];
      return observationTurns(event, idAndTime, terminal);
    case "UserRejectObservation": {
      const reason = event.rejection_source === "hook" ? "" : asText(event.rejection_reason);
      const refusal = reason.replace(/^User rejected the action\.?$/, "");
      return [cancelledTurn(idAndTime, call, refusal)];
    }
    case "AgentErrorEvent":
      return [resultTurn(idAndTime, call, false, asText(event.error))];
    case "Condensation":
      return [{ ...idAndTime, type: "summary", text: asText(event.summary) }];
    default:
      return IGNORED_EVENTS.has(asText(event.kind)) ? [] : undefined;
  }
}

/** Returns a function that reads one conversation's events, in the order they were written. */
export function createEventReader(): (event: Fields) => TurnsOrUnknown {
  const terminal: TerminalState = { kindByCall: new Map() };
  return (event) => readEvent(event, terminal);
}
