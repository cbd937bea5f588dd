/** What the person typed, among the blocks that Cline's editor extension and Roo Code send a model. */
import { ownWords } from "../../text/messages/own_words.ts";
import { asFields, firstText, parseShallow } from "../../system/json.ts";

/** Opens a tool's result, and names the tool. */
export const RESULT_HEADING = /^\[(\w+)(?: [^]*?)?\] Result:\s*/;
/** Tools by which the agent speaks. What comes back from one is the person's next prompt. */
export const SPEAKS = /^(?:attempt_completion|(?:plan|act)_mode_respon)/;

const OPENING_TAG = /<(task|user_message|feedback|answer)>/;
/** The host's words before something that the person typed. */
const LEAD_IN =
  /^(?:<(?:user_message|answer|task|feedback)>|The user (?:has provided|provided|denied|approved)|\[(?:TASK RESUMPTION|The user has switched)|New (?:instructions|message) |You seem to be having trouble)/;
/** The same in the result of a tool that prints, where any other tag is output. */
const VERDICT = /^(?:The user (?:denied|approved) this operation|\{"status":"(?:denied|approved)")/;
/** A follow-up may stand after the word "Done", or after the output of a closing command. */
const FOLLOW_UP = /^The user has provided feedback on the results[^]*/m;

const cleaned = (words = ""): string => ownWords(words.replace(/ \(see below for [\w ]+\)/g, ""));

export function between(text: string, tag: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  const end = text.indexOf(`</${tag}>`, start);
  return start < 0 || end < 0 ? undefined : text.slice(start + tag.length + 2, end).trim();
}

/** Mentioned files follow the closing tag. */
function firstElement(text: string): string {
  const tag = OPENING_TAG.exec(text)?.[1];
  return cleaned(tag && between(text, tag));
}

/** Words typed while a command runs come after its output. */
function typedDuringCommand(text: string): string {
  if (/You will be updated on the terminal status[^\n]*$/.test(text.slice(-200))) return "";
  const starts = ["The user provided the following feedback:\n<feedback>", "\n<user_message>\n"]
    .map((opening) => text.lastIndexOf(opening));
  const start = Math.max(...starts);
  return start < 0 ? "" : firstElement(text.slice(start));
}

/** The words in a block of its own, or in the reply to an answer or a question. */
export function typedIn(text: string): string {
  if (text.startsWith('{"status"')) {
    // Roo writes the tool's result below this line.
    return cleaned(firstText(asFields(parseShallow(text.split("\n", 1)[0] ?? "")).feedback));
  }
  if (text.startsWith("Command is still running")) return typedDuringCommand(text);
  return LEAD_IN.test(text) ? firstElement(text) : "";
}

/** The words in a tool's result, which is given without its heading. */
export function typedInResult(tool: string, text: string): string {
  if (SPEAKS.test(tool)) return typedIn(text) || typedIn(FOLLOW_UP.exec(text)?.[0] ?? "");
  const mayHoldWords = tool === "ask_followup_question" || VERDICT.test(text) ||
    (tool === "execute_command" && text.startsWith("Command is still running"));
  return mayHoldWords ? typedIn(text) : "";
}

/** Cline puts what a slash command or a workflow stands for in front of the whole block. */
export function withoutInstructions(text: string): string {
  const closing = "</explicit_instructions>";
  const end = /^\s*<explicit_instructions[ >]/.test(text) ? text.indexOf(closing) : -1;
  return (end < 0 ? text : text.slice(end + closing.length)).trim();
}
