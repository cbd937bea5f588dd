/**
 * Extracts what the user typed from the blocks that Cline's editor extension and Roo Code send a
 * model.
 */
import { userWrittenText } from "../../text/messages/user_text.ts";
import { asFields, firstText, parseJsonWithDepthLimit } from "../../system/json.ts";

/**
 * Matches the heading of a tool result and captures the tool's name: `[read_file for 'a'] Result:`.
 */
export const RESULT_HEADING = /^\[(\w+)(?: [^]*?)?\] Result:\s*/;
/**
 * Matches the tools through which the agent answers the user. Their result is the user's next
 * prompt.
 */
export const ANSWER_TOOLS = /^(?:attempt_completion|(?:plan|act)_mode_respon)/;

const OPENING_TAG = /<(task|user_message|feedback|answer)>/;
/** Matches the text that the host puts before something that the user typed. */
const USER_TEXT_PREFIX =
  /^(?:<(?:user_message|answer|task|feedback)>|The user (?:has provided|provided|denied|approved)|\[(?:TASK RESUMPTION|The user has switched)|New (?:instructions|message) |You seem to be having trouble)/;
/**
 * Matches the start of an approval or a denial. In the result of an ordinary tool, only this
 * introduces the user's words, and any other tag is part of the tool's output.
 */
const APPROVAL_OR_DENIAL =
  /^(?:The user (?:denied|approved) this operation|\{"status":"(?:denied|approved)")/;
/** Matches the user's feedback, which may follow the word "Done" or a final command's output. */
const FOLLOW_UP = /^The user has provided feedback on the results[^]*/m;

const cleanUserText = (words = ""): string =>
  userWrittenText(words.replace(/ \(see below for [\w ]+\)/g, ""));

export function textBetweenTags(text: string, tag: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  const end = text.indexOf(`</${tag}>`, start);
  return start < 0 || end < 0 ? undefined : text.slice(start + tag.length + 2, end).trim();
}

/**
 * Returns the text of the first element that holds the user's words. The contents of mentioned
 * files follow its closing tag, and are dropped.
 */
function firstElement(text: string): string {
  const tag = OPENING_TAG.exec(text)?.[1];
  return cleanUserText(tag && textBetweenTags(text, tag));
}

/** Returns what the user typed while a command was running, which follows the command's output. */
function userTextDuringCommand(text: string): string {
  if (/You will be updated on the terminal status[^\n]*$/.test(text.slice(-200))) return "";
  const starts = ["The user provided the following feedback:\n<feedback>", "\n<user_message>\n"]
    .map((opening) => text.lastIndexOf(opening));
  const start = Math.max(...starts);
  return start < 0 ? "" : firstElement(text.slice(start));
}

/** Returns what the user typed in a standalone block, or in reply to an answer or a question. */
export function userTextIn(text: string): string {
  if (text.startsWith('{"status"')) {
    // Roo writes the tool's result below this line.
    return cleanUserText(
      firstText(asFields(parseJsonWithDepthLimit(text.split("\n", 1)[0] ?? "")).feedback),
    );
  }
  if (text.startsWith("Command is still running")) return userTextDuringCommand(text);
  return USER_TEXT_PREFIX.test(text) ? firstElement(text) : "";
}

/** Returns what the user typed inside a tool's result. `text` is the result without its heading. */
export function userTextInResult(tool: string, text: string): string {
  if (ANSWER_TOOLS.test(tool)) {
    return userTextIn(text) || userTextIn(FOLLOW_UP.exec(text)?.[0] ?? "");
  }
  const mayHoldWords = tool === "ask_followup_question" || APPROVAL_OR_DENIAL.test(text) ||
    (tool === "execute_command" && text.startsWith("Command is still running"));
  return mayHoldWords ? userTextIn(text) : "";
}

/** Removes the expansion of a slash command or workflow, which Cline puts in front of the block. */
export function withoutInstructions(text: string): string {
  const closing = "</explicit_instructions>";
  const end = /^\s*<explicit_instructions[ >]/.test(text) ? text.indexOf(closing) : -1;
  return (end < 0 ? text : text.slice(end + closing.length)).trim();
}
