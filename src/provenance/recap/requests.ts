/** Reads a user's message as a possible name for a task. */
import { planHeading } from "../../handoff/digest/messages.ts";
import { classifyMessage } from "../../text/messages/classify.ts";
import { proseOf, withoutEncodedData } from "../../text/messages/pasted.ts";
import { userWrittenText } from "../../text/messages/user_text.ts";
import { oneLine } from "../../text/sanitise.ts";
import type { EntryOf } from "../../vault/sessions/session.ts";

export interface Request {
  /** The user's own sentences on one line, or the heading of the plan that the user passed on. */
  text: string;
  at: number;
  /** The N of `SESSION:N`. */
  number?: number;
  /** The terms that say what the work is about. Empty for "yes", "push it" or "fix the CI". */
  subject: string[];
  kind: "plan" | "command" | "correction" | "question" | "instruction" | "statement";
  /** Set for "now …" or "something else: …". */
  changesTopic: boolean;
  /** Set when the message asks to continue earlier work. */
  resumes: boolean;
}

const MAX_REQUEST_BYTES = 300;
/** Some hosts write a mention of a file as a link. */
const MARKDOWN_LINK = /\[([^\]\n]{1,200})\]\([^)\s]{1,300}\)/g;

/** The words of requests that only move work along: to commit, to merge, to follow a plan. */
const ROUTINE_WORDS =
  `commit push pushed pull request pr prs raise open draft merge merged merging rebase branch main
  master origin remote conflicts resolve existing changes change failing failed failure fail ci
  actions attached logs check checks test tests lint verify run plan proposed following full
  findings comments feedback address suggestions apply changeset git github latest`;
/** Built on first use: in the bundle, this module may be evaluated before the classifier's. */
let routineTerms: Set<string> | undefined;

const isRoutineTerm = (term: string): boolean =>
  (routineTerms ??= new Set(classifyMessage(ROUTINE_WORDS).terms)).has(term);

/**
 * Returns the request in a message, or undefined for a shell command or an answer to a question.
 */
export function readRequest(
  entry: EntryOf<"user" | "skill" | "delegation">,
  number: number | undefined,
): Request | undefined {
  const via = entry.type === "user" ? entry.via : undefined;
  const words = withoutEncodedData(userWrittenText(entry.text ?? ""));
  if (!words || via === "shell" || via === "answer" || words.startsWith("<bash-input>")) {
    return undefined;
  }
  const plan = /^[^\n]{0,80}\bplan\b[^\n]{0,40}\s*\n#/i.test(words)
    ? planHeading(words)
    : undefined;
  const prose = plan ?? proseOf(words);
  const isCommand = via === "command" || entry.type === "skill";
  const { grade, terms, resumes, isCorrection, isQuestion, startsTask, changesTopic } =
    classifyMessage(isCommand ? prose.replace(/^\S+/, "") : prose);
  const subject = terms.filter((term) => !isRoutineTerm(term));
  const isRoutine = subject.length < Math.min(2, terms.length);
  const kinds = {
    plan,
    command: isCommand,
    correction: isCorrection || via === "refusal" || via === "queued",
    question: isQuestion,
    instruction: startsTask,
    statement: true,
  };
  return {
    text: oneLine(prose.slice(0, 2000).replace(MARKDOWN_LINK, "$1"), MAX_REQUEST_BYTES),
    at: entry.at,
    number,
    subject: plan ? terms : grade === "request" && !isRoutine ? subject.slice(0, 40) : [],
    kind: (Object.keys(kinds) as Request["kind"][]).find((kind) => kinds[kind]) ?? "statement",
    changesTopic,
    resumes: !plan && !!resumes,
  };
}
