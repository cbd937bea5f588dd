/**
 * Folds the user's messages into a digest. A message's classification decides which request is the
 * task, whether the session continues an earlier one, and which messages are kept longest.
 * Classification never hides a message from the conversation.
 */
import { userWrittenText } from "../../text/messages/user_text.ts";
import { proseOf, withoutEncodedData } from "../../text/messages/pasted.ts";
import { classifyMessage, type MessageClassification } from "../../text/messages/classify.ts";
import { clip, clipMiddle } from "../../system/text.ts";
import type { EntryOf, Via } from "../../vault/sessions/session.ts";
import {
  CORRECTION_WEIGHT,
  type Digest,
  type DigestMessage,
  firstAndLatestTasks,
  isShortReply,
  keepHighestWeighted,
  type Task,
} from "./digest.ts";

export const MAX_MESSAGE_BYTES = 3200;
const MAX_TASK_NAME_BYTES = 1400;
/** The size to which a message is shortened once it is no longer the latest. */
const OLDER_MESSAGE_BYTES = 500;
/** A longer message counts as a request, even if one of its sentences states a constraint. */
const MAX_CORRECTION_CHARS = 240;
/** Matches a skill call with no arguments or only a folder, such as `/review` or `/review src/`. */
const BARE_SKILL = /^\/\S+(?: \S+\/)?$/;

/** Matches a request for information, such as "can you explain …" or "list …". */
const ASKS_FOR_INFORMATION =
  /^(?:(?:please|can you|could you|just|quick\w*)[ ,:]+)*(?:explain|tell|show|describe|list|summari[sz]e|remind|question)\b/i;
const ONLY_PASTED = "(something pasted, with no request)";

/**
 * Returns a plan's Markdown heading without a "Plan:" prefix, or undefined for a generic heading
 * such as "Overview".
 */
export function planHeading(plan: string): string | undefined {
  const heading = /^#{1,2} +(?:(?:Implementation )?Plan\b[:— -]*)?(\S.*)/m.exec(plan.slice(0, 400))
    ?.[1];
  return heading && !/^(?:Context|Summary|Overview|Goal|Plan)$/i.test(heading.trim())
    ? clip(heading, 200)
    : undefined;
}

const shortened = <Item extends DigestMessage>(message: Item): Item => ({
  ...message,
  text: clipMiddle(message.text, OLDER_MESSAGE_BYTES),
});

export function startTask(digest: Digest, task: Task): void {
  const earlier = digest.tasks.map((other, index) =>
    index === 0 ? other : { ...shortened(other), name: clip(other.name, OLDER_MESSAGE_BYTES) }
  );
  digest.tasks = firstAndLatestTasks([...earlier, task]);
  digest.keyMessages = digest.keyMessages.filter(({ id }) => id !== task.id);
  digest.pendingTask = undefined;
}

/**
 * Decides whether a later request replaces the current task: "now", only once the agent edits a
 * file ("if-edited"), or not at all (undefined).
 */
function replacesTask(
  { tasks, commits, uncommitted }: Digest,
  { isCorrection, isQuestion, startsTask, changesTopic, terms }: MessageClassification,
  length: number,
): "now" | "if-edited" | undefined {
  if (tasks.at(-1)?.isTentative && uncommitted.length === 0) return "now";
  if ((startsTask || changesTopic) && !isQuestion && terms.length >= 2) return "now";
  if (terms.length < 3) return undefined;
  if (isCorrection && length <= MAX_CORRECTION_CHARS) {
    return commits.length > 0 && uncommitted.length === 0 ? "if-edited" : undefined;
  }
  return isQuestion || terms.length === 3 ? "if-edited" : "now";
}

function weightOf(
  { isCorrection, isQuestion }: MessageClassification,
  via: Via | undefined,
): number {
  if ((isCorrection && !isQuestion) || via === "refusal") return CORRECTION_WEIGHT;
  return via === "queued" || via === "answer" || isCorrection ? 2 : 1;
}

/** Starts a task from the message if the message qualifies, and returns whether it did. */
function foldTask(
  digest: Digest,
  task: Task,
  classification: MessageClassification,
  via: Via | undefined,
): boolean {
  const current = digest.tasks.at(-1);
  const isFirst = !current &&
    (!digest.continues || (digest.continues === "silently" && digest.steps === 0));
  const isRequest = classification.grade === "request";
  if (isFirst) {
    const isOpeningTask = via !== "answer" &&
      (isRequest || BARE_SKILL.test(task.text) || task.name === ONLY_PASTED);
    digest.continues = isOpeningTask
      ? classification.resumes
      : classification.resumes
      ? "plainly"
      : "silently";
    if (isOpeningTask) startTask(digest, task);
    return isOpeningTask;
  }
  if (!isRequest || BARE_SKILL.test(task.text) || (via && via !== "command")) return false;
  if (current && BARE_SKILL.test(current.name) && digest.commits.length === 0) {
    // A skill that is called without arguments asks what to work on, so the user's answer is the
    // task.
    digest.tasks.pop();
    startTask(digest, via ? task : { ...task, name: `${current.name} ${task.name}` });
    return true;
  }
  const replacement = task.plan
    ? "now"
    : !classification.resumes && replacesTask(digest, classification, task.name.length);
  if (replacement === "now") startTask(digest, task);
  else digest.pendingTask = replacement ? task : undefined;
  return replacement === "now";
}

export function foldMessage(digest: Digest, entry: EntryOf<"user" | "skill" | "delegation">): void {
  const { id, at } = entry;
  const { via, question } = entry.type === "user" ? entry : {} as Partial<EntryOf<"user">>;
  // An earlier release stored hosts' wrapper text and pasted data along with the user's words.
  const words = withoutEncodedData(userWrittenText(entry.text ?? ""));
  if (!words || via === "shell" || words.startsWith("<bash-input>")) return;
  const text = clipMiddle(
    question ? `${clip(question, 160)} → ${words}` : words,
    MAX_MESSAGE_BYTES,
  );
  const message: DigestMessage = {
    id,
    at,
    role: "user",
    text,
    answersQuestion: via === "answer" || undefined,
    isDelegated: entry.type === "delegation" || undefined,
  };
  const plan = /^[^\n]{0,80}\bplan:\s*\n/i.test(words) ? planHeading(words) : undefined;
  const prose = clip(plan ? words : proseOf(words), MAX_TASK_NAME_BYTES);
  const isCommand = via === "command" || entry.type === "skill";
  const classification = classifyMessage(
    isCommand ? prose.replace(/^\S+/, (command) => command.replace(/\W/g, " ")) : prose,
  );
  const isQuestion = classification.isQuestion || ASKS_FOR_INFORMATION.test(prose) ||
    (!classification.startsTask && /[?？]/.test(prose) && prose.length <= MAX_CORRECTION_CHARS);
  const isTentative = isQuestion || entry.type === "skill" || !prose || undefined;
  const name = prose || ONLY_PASTED;
  const task = {
    ...message,
    name,
    plan,
    terms: classification.terms.slice(0, 40),
    isTentative,
  };
  const isEmptySkill = entry.type === "skill" && classification.terms.length === 0 &&
    !classification.startsTask;
  if (!isEmptySkill && foldTask(digest, task, classification, via)) digest.proposal = undefined;
  else if (
    entry.type !== "skill" && (classification.grade !== "filler" || question || via === "refusal")
  ) {
    const weighted = { ...shortened(message), weight: weightOf(classification, via) };
    digest.keyMessages = keepHighestWeighted([
      ...digest.keyMessages.filter(({ text }) => text !== weighted.text),
      weighted,
    ]);
  }
  if (plan) digest.plan = message;
  const { answer, requests } = digest;
  const isReply = answer && answer.at >= (requests.at(-1)?.at ?? 0) && !via && isShortReply(words);
  if (isReply && !classification.resumes && (answer.text.length > 200 || !digest.proposal)) {
    digest.proposal = [answer, message];
  }
  if (via !== "answer") digest.requests = [...requests.slice(-2).map(shortened), message];
  // While the session has uncommitted edits, a plain "go on" refers to the session's own work.
  const mayMeanOtherWork = digest.uncommitted.length === 0 || classification.terms.length > 0;
  digest.wasAskedToContinue = (classification.resumes && mayMeanOtherWork) || undefined;
  digest.consultedSession = undefined;
  digest.turn = "open";
}
