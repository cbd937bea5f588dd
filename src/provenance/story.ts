/**
 * Quotes the part of a session that led to a change: the request, what the user said along the way,
 * and the agent's conclusion.
 *
 * A long session makes many unrelated commits, so the quotes are chosen by position first. The
 * request is sought between the session's previous commit and the change's first edit, the user's
 * further words between the request and the last edit, and the conclusion around the last edit.
 * Within each range, the words that a message shares with the commit decide.
 *
 * For example, in "add an export" → edit → commit → "the total is wrong" → edit → "no, round half
 * up" → edit → "Totals now round half up" → "commit it" → commit, the second commit's story has the
 * second request, the correction and the answer. "commit it" came after the last edit, and is left
 * out.
 */
import { isShortReply } from "../handoff/digest/digest.ts";
import { messageNumbers } from "../search/index/passages.ts";
import { byteLength } from "../system/text.ts";
import { isoTime } from "../system/time.ts";
import { classifyMessage } from "../text/messages/classify.ts";
import { withoutEncodedData } from "../text/messages/pasted.ts";
import { userWrittenText } from "../text/messages/user_text.ts";
import { type Entry, inOrder } from "../vault/sessions/session.ts";
import { withoutUndone } from "../vault/sessions/undone.ts";
import { passageOf, type Relevance, relevanceTo } from "./passage.ts";
import { type Change, type ChangeSpan, isEdit, isPrompt, spanOf } from "./span.ts";

/** A message of a session, shortened to one line. */
export interface Quote {
  /** The id that `get` takes. */
  id: string;
  at: string;
  text: string;
  /** Set for a request that came from another agent, and not from the user. */
  delegated?: true;
}

export interface Story {
  branch?: string;
  asked?: Quote;
  /** Whether `asked` is missing or only asks to go on, so that an earlier session has the task. */
  continuesWork: boolean;
  /** The agent's plan, or its proposal that the user replied to, or its reasoning along the way. */
  explained?: Quote;
  /** What the user said between the request and the last edit. */
  corrections: Quote[];
  concluded?: Quote;
}

const MAX_CORRECTIONS = 3;
/** With fewer bytes, a story has only the request and the conclusion. */
const MIN_FULL_STORY_BYTES = 600;
/** How many of the user's messages before the first edit may be the request. */
const MAX_REQUEST_CANDIDATES = 8;
/** A message up to this length may make no sense without the message before it. */
const MAX_REPLY_CHARACTERS = 200;

interface Message {
  entry: Entry;
  /** The entry's index in the session. */
  index: number;
  text: string;
}

function userMessages(entries: Entry[]): Message[] {
  return entries.flatMap((entry, index) => {
    if (entry.type !== "user" && entry.type !== "delegation") return [];
    const { via, question } = entry.type === "user" ? entry : { via: undefined, question: "" };
    const words = via === "shell" ? "" : withoutEncodedData(userWrittenText(entry.text ?? ""));
    return words ? { entry, index, text: question ? `${question} → ${words}` : words } : [];
  });
}

const isAnswer = ({ entry }: Message): boolean => entry.type === "user" && entry.via === "answer";

/** Returns the best of `items`. A tie goes to the later item. */
function bestOf<Item>(
  items: Item[],
  scoreOf: (item: Item, index: number) => number,
): Item | undefined {
  const scores = items.map(scoreOf);
  return items[scores.lastIndexOf(Math.max(...scores))];
}

/**
 * Chooses the message that opened the discussion: the earliest request since the previous work
 * that is nearly as relevant as the most relevant request.
 */
function chooseRequest(
  messages: Message[],
  span: ChangeSpan,
  relevance: Relevance,
): Message | undefined {
  const before = messages.filter(({ index }) => index <= span.firstEdit);
  const requests = before.filter((message) =>
    !isAnswer(message) && classifyMessage(message.text).grade === "request"
  ).slice(-MAX_REQUEST_CANDIDATES)
    // A long message shares many terms by chance, so only its start counts.
    .map((message) => ({ ...message, score: relevance(message.text.slice(0, 1500)) }));
  const sinceCommit = requests.filter(({ index }) => index > span.previousCommit);
  const threshold = Math.max(2, ...sinceCommit.map(({ score }) => score * 0.6));
  // One request may lead to many commits, and so may be older than the previous commit.
  const candidates = sinceCommit.length > 0 ? sinceCommit : requests;
  return sinceCommit.find(({ index, score }) => index > span.previousWork && score >= threshold) ??
    bestOf(candidates, ({ score }, index) => Math.sqrt(score) + index * 0.3) ??
    before.findLast(({ text }) => !isShortReply(text)) ?? before[0];
}

function chooseCorrections(
  messages: Message[],
  request: Message | undefined,
  reply: Message | undefined,
  span: ChangeSpan,
  relevance: Relevance,
): Message[] {
  const from = Math.max(request?.index ?? 0, span.previousCommit);
  return messages.filter(({ index }) => index > from && index <= span.lastEdit)
    .map((message) => ({ message, ...classifyMessage(message.text) }))
    .filter(({ message, grade }) => grade !== "filler" || isAnswer(message) || message === reply)
    .map(({ message, isCorrection }, index, { length }) => ({
      message,
      score: Math.sqrt(relevance(message.text)) + (isCorrection || message === reply ? 1.5 : 0) +
        index / length,
    }))
    .sort((a, b) => b.score - a.score).slice(0, MAX_CORRECTIONS)
    .map(({ message }) => message).sort((a, b) => a.index - b.index);
}

function agentMessages(entries: Entry[], from: number, until: number): Message[] {
  return entries.flatMap((entry, index) =>
    index > from && index <= until && (entry.type === "agent" || entry.type === "plan") &&
      entry.text
      ? { entry, index, text: entry.text }
      : []
  );
}

/**
 * Returns what the agent said before the edits, where the user's words do not explain the change:
 * the plan, or else the message that a reply such as "yes, do that" answered, with that reply.
 */
function chooseProposal(
  entries: Entry[],
  messages: Message[],
  span: ChangeSpan,
  relevance: Relevance,
): { proposal?: Message; reply?: Message } {
  const reply = messages.findLast(({ index }) => index <= span.firstEdit);
  const earlier = agentMessages(entries, span.previousCommit, span.firstEdit);
  const plan = earlier.findLast(({ entry }) => entry.type === "plan");
  if (plan && plan.index > (reply?.index ?? 0)) return { proposal: plan };
  if (!reply || isAnswer(reply) || reply.text.length > MAX_REPLY_CHARACTERS) return {};
  const proposal = earlier.findLast(({ index }) => index < reply.index);
  const { grade, resumes } = classifyMessage(reply.text);
  // "Continue" in the middle of a turn agrees to nothing.
  if (resumes && relevance(proposal?.text ?? "") < 3) return {};
  const isAgreement = grade !== "request" ||
    relevance(proposal?.text ?? "") > 2 * Math.max(1, relevance(reply.text));
  return proposal && isAgreement ? { proposal, reply } : {};
}

function chooseConclusion(
  entries: Entry[],
  from: number,
  { lastEdit, commit }: ChangeSpan,
  relevance: Relevance,
  isCommit = false,
): Message | undefined {
  // The answer that ends the commit's turn counts too, unless the agent went on to other work.
  const next = entries.findIndex((entry, index) =>
    index > commit && (isPrompt(entry) || (isCommit && isEdit(entry)))
  );
  const endOfTurn = entries.findIndex((entry, index) => index > lastEdit && isPrompt(entry));
  const candidates = agentMessages(entries, from, next < 0 ? entries.length : next);
  return bestOf(candidates, ({ index, text }) => {
    const isInEditsTurn = index > lastEdit && (endOfTurn < 0 || index < endOfTurn);
    return Math.sqrt(relevance(text)) + Math.min(text.length, 400) / 200 +
      (isInEditsTurn ? 1.5 : 0) - (isCommit && index > commit ? 1 : 0);
  });
}

/**
 * Returns an earlier message that says far more about the change than the conclusion does. The last
 * words before a commit may be only "Lint is fixed, committing".
 */
function chooseReasoning(
  earlier: Message[],
  conclusion: Message | undefined,
  relevance: Relevance,
): Message | undefined {
  const threshold = Math.max(2, 1.5 * relevance(conclusion?.text ?? ""));
  const best = bestOf(earlier, ({ text }) => relevance(text));
  return best && relevance(best.text) > threshold ? best : undefined;
}

/** Tells the story of a change in about `maxBytes` of quotes. `stored` is in file order. */
export function storyOf(session: string, stored: Entry[], change: Change, maxBytes: number): Story {
  const ordered = inOrder(stored);
  // A turn that was undone after the change still made the change.
  const end = ordered.findLastIndex(({ at }) => at <= (change.times.at(-1) ?? 0)) + 1;
  const entries = [...withoutUndone(ordered.slice(0, end)), ...ordered.slice(end)];
  const relevance = relevanceTo(change.subject);
  const span = spanOf(entries, change);
  const messages = userMessages(entries);
  const request = chooseRequest(messages, span, relevance);
  const isSummary = maxBytes < MIN_FULL_STORY_BYTES;
  const { proposal, reply } = isSummary ? {} : chooseProposal(entries, messages, span, relevance);
  const corrections = isSummary ? [] : chooseCorrections(messages, request, reply, span, relevance);
  // What the agent said before the user's last words may have been overruled, and is no conclusion.
  const lastPrompt = messages.findLast(({ index }) => index <= span.lastEdit)?.index ?? 0;
  const from = Math.max(lastPrompt, proposal?.index ?? 0, span.previousCommit);
  const conclusion = chooseConclusion(entries, from, span, relevance, change.isCommit);
  const earlier = agentMessages(entries, request?.index ?? from, (conclusion?.index ?? 0) - 1);
  const reasoning = isSummary ? undefined : chooseReasoning(earlier, conclusion, relevance);
  const explanation = proposal && reply ? proposal : reasoning ?? proposal;

  const numbers = messageNumbers(stored);
  let remainingBytes = maxBytes;
  const quote = ({ entry, text: whole }: Message, bytes: number): Quote => {
    const text = passageOf(whole, relevance, Math.round(bytes));
    remainingBytes -= byteLength(text);
    const id = `${session}:${numbers.get(entry)}`;
    return {
      id,
      at: isoTime(entry.at),
      text,
      ...entry.type === "delegation" && { delegated: true },
    };
  };
  const named = entries.slice(0, span.commit + 1).findLast((entry) => "branch" in entry);
  const quotedCorrections = corrections.map((message) =>
    quote(message, maxBytes * Math.min(0.2, 0.36 / corrections.length))
  );
  const explained = explanation && quote(explanation, maxBytes * 0.3);
  return {
    branch: named && "branch" in named ? named.branch : undefined,
    asked: request && quote(request, remainingBytes / 2),
    continuesWork: !request || classifyMessage(request.text).resumes === "plainly",
    explained,
    corrections: quotedCorrections,
    concluded: conclusion && quote(conclusion, Math.min(remainingBytes, maxBytes * 0.65)),
  };
}
