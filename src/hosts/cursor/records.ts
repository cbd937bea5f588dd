/**
 * Reads the records of Cursor's agent transcripts, which have no timestamps, ids or tool results.
 */
import { userWrittenText } from "../../text/messages/user_text.ts";
import { asFields, asList, type Fields } from "../../system/json.ts";
import { readBlockMessage, textOf } from "../shared/transcripts/blocks.ts";
import type { TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { type Turn, typedPromptTurns } from "../shared/transcripts/turns.ts";

/** Matches the placeholder that Cursor writes instead of the model's reasoning. */
const REDACTED = /^\[REDACTED\]$|[ \t]\[REDACTED\]$(?![^])/gm;
/**
 * Matches reasoning that Cursor did not redact, as happens with some models. It follows the
 * answer's text, under a bold title such as `**Checking the tests**`, in a message with a tool
 * call.
 */
const REASONING = /(?:^|\n\n)\*\*[A-Z][a-z]+ing [^\n*]{1,80}\*\*\n\n[^]*/;

/**
 * Matches user messages that Cursor generates: when a task ends, after an error, or for a button.
 */
const HOST_PROMPT =
  /^(?:Briefly inform the user about the task result|Perform any necessary follow-up actions in response to|The above subagent result is already visible|Your previous response was interrupted\. Continue|Start multitasking$|Execute the selected diff-tab [\w-]+ action\.$|(?:.{1,200}\n\n)?Implement the plan as specified, it is attached for your reference\.[^]{0,400}all the to-?dos\.$)/;
/**
 * Matches a message that is only one XML element of context, such as a tool list or a hook's
 * output.
 */
const CONTEXT_ONLY = /^<[a-z]+_[a-z_]{1,40}>[^]*<\/[a-z]+_[a-z_]{1,40}>$/;

/** Returns the part of a prompt that the user typed. A queued prompt is wrapped in tags twice. */
export function cursorUserText(text: string): string {
  const words = userWrittenText(text);
  const inner = words.startsWith("<user_query>") ? userWrittenText(words, "user_query") : words;
  return HOST_PROMPT.test(inner) ? "" : inner;
}

export function readCursorRecord({ role, message, type, status }: Fields): TurnsOrUnknown {
  if (type === "turn_ended") {
    return status === "error" || status === "aborted"
      ? [{ type: "turn-end", interrupted: true }]
      : [];
  }
  const { content } = asFields(message);
  const blocks = asList(content).map(asFields);
  const isQuery = textOf(content).includes("<user_query>");
  const hasCalls = blocks.some(({ type }) => type === "tool_use");
  const turns = readBlockMessage(role, content, {}, "user_query")?.flatMap((turn): Turn[] => {
    if (turn.type === "user") {
      return !isQuery && CONTEXT_ONLY.test(turn.text)
        ? []
        : typedPromptTurns(cursorUserText(turn.text));
    }
    if (turn.type !== "agent") return [turn];
    const text = turn.text.replace(REDACTED, "");
    return [{ ...turn, text: hasCalls ? text.replace(REASONING, "") : text }];
  });
  const plans = blocks.flatMap(({ name, input }): Turn[] => {
    const { plan } = asFields(input);
    return name === "CreatePlan" && typeof plan === "string" ? [{ type: "plan", text: plan }] : [];
  });
  return turns && [...turns, ...plans];
}
