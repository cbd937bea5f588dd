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
import { searchableMessages } from "../search/index/passages.ts";
import { byteLength } from "../system/text.ts";
import { classifyMessage } from "../text/messages/classify.ts";
import { withoutEncodedData } from "../text/messages/pasted.ts";
import { userWrittenText } from "../text/messages/user_text.ts";
import { type Entry, inOrder } from "../vault/sessions/session.ts";
import { withoutUndone } from "../vault/sessions/undone.ts";
import { passageOf, type Relevance, relevanceTo } from "./passage.ts";

/** A change that a session made. */
export interface Change {
  /** What the change is about, such as the commit's message and file names. */
  subject: string;
  /** When the session made the change's commits, oldest first. Else the time of the last edit. */
  times: number[];
  /** When the session edited the change's files, oldest first. */
  editTimes: number[];
  /** Set if `times` are commits. The agent's edits after a commit are other work. */
  isCommit?: boolean;
  /** Set if a subagent made the change, and was at work at `times`. */
  isDelegated?: boolean;
}

export interface Quote {
  /** The id that `get` takes. */
  id: string;
  text: string;
  /** Set for a request that came from another agent, and not from the user. */
  delegated?: true;
  /** Set for the user's words that came after the agent's proposal. */
  isAfterProposal?: true;
}

export interface Story {
  branch?: string;
  asked?: Quote;
  /** Whether `asked` states a task, rather than only "continue" or the like. */
  hasRequest: boolean;
  /** The agent's message that the user agreed to with a short reply, or the approved plan. */
  proposed?: Quote;
  /** What the user said between the request and the last edit. */
  corrections: Quote[];
  concluded?: Quote;
}

const MAX_CORRECTIONS = 3;
/** With fewer bytes, a story has only the request and the conclusion. */
const MIN_FULL_STORY_BYTES = 600;
/** How many of the user's messages before the first edit may be the request. */
const MAX_REQUEST_CANDIDATES = 6;

interface Message {
  entry: Entry;
  /** The entry's index in the session. */
  index: number;
  text: string;
}

/** The indexes of a change's first edit, last edit and commit, and of the commit before them. */
interface Span {
  previousCommit: number;
  firstEdit: number;
  lastEdit: number;
  commit: number;
}

const isEdit = (entry: Entry): boolean => entry.type === "tool" && !!entry.edits;
const isPrompt = ({ type }: Entry): boolean => type === "user" || type === "delegation";

/**
 * For a change that was made by commands or by subagents: returns the first and last index of the
 * turn with the most tool calls in a range.
 */
function busiestTurn(entries: Entry[], after: number, until: number): [number, number] {
  const turns: number[][] = [[]];
  for (let index = after + 1; index <= until; index++) {
    const entry = entries[index] as Entry;
    if (isPrompt(entry)) turns.push([]);
    else if (entry.type === "tool" && !/^(?:git|gh) /.test(entry.command ?? "")) {
      turns.at(-1)?.push(index);
    }
  }
  const busiest = turns.reduce((best, turn) => turn.length >= best.length ? turn : best);
  return [busiest[0] ?? until, busiest.at(-1) ?? until];
}

function spanOf(entries: Entry[], { times, editTimes, isDelegated }: Change): Span {
  const [firstTime = 0, lastTime = 0] = [times[0], times.at(-1)];
  const commit = entries.findLastIndex(({ at }) => at <= lastTime);
  const edited = new Set(editTimes);
  const edits = entries.flatMap((entry, index) =>
    isEdit(entry) && edited.has(entry.at) && index <= commit ? index : []
  );
  // An agent may edit everything first and then make several commits, so the previous commit is
  // counted from the edits.
  const editBeforeFirstCommit = edits.findLast((index) => (entries[index]?.at ?? 0) <= firstTime);
  const previousCommit = entries.findLastIndex(({ type, at }, index) =>
    type === "commit" && at < firstTime && index < (editBeforeFirstCommit ?? Infinity)
  );
  const own = edits.filter((index) => index > previousCommit);
  const [firstEdit, lastEdit] = own.length > 0
    ? [Math.min(...own), Math.max(...own)]
    : isDelegated
    ? [commit, commit]
    : busiestTurn(entries, previousCommit, commit);
  return { previousCommit, firstEdit, lastEdit, commit };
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

function chooseRequest(messages: Message[], span: Span, relevance: Relevance): Message | undefined {
  const before = messages.filter(({ index }) => index <= span.firstEdit);
  const requests = before.filter((message) =>
    !isAnswer(message) && classifyMessage(message.text).grade === "request"
  );
  const sinceCommit = requests.filter(({ index }) => index > span.previousCommit);
  // One request may lead to many commits, and so may be older than the previous commit.
  const candidates = (sinceCommit.length > 0 ? sinceCommit : requests.slice(-1))
    .slice(-MAX_REQUEST_CANDIDATES);
  // Long messages share many terms by chance, so the score grows ever more slowly.
  return bestOf(candidates, ({ text }, index) => Math.sqrt(relevance(text)) + index * 0.4) ??
    before.findLast(({ text }) => !isShortReply(text)) ?? before[0];
}

function chooseCorrections(
  messages: Message[],
  request: Message | undefined,
  span: Span,
  relevance: Relevance,
): Message[] {
  const from = Math.max(request?.index ?? 0, span.previousCommit);
  return messages.filter(({ index }) => index > from && index <= span.lastEdit)
    .map((message) => ({ message, ...classifyMessage(message.text) }))
    .filter(({ message, grade }) => grade !== "filler" || isAnswer(message))
    .map(({ message, isCorrection }, index, { length }) => ({
      message,
      score: Math.sqrt(relevance(message.text)) + (isCorrection ? 1.5 : 0) + index / length,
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

/** Returns the plan, or the message that a reply such as "yes, do that" answered. */
function chooseProposal(entries: Entry[], messages: Message[], span: Span): Message | undefined {
  const reply = messages.findLast(({ index }) => index <= span.firstEdit);
  const earlier = agentMessages(entries, span.previousCommit, span.firstEdit);
  const plan = earlier.findLast(({ entry }) => entry.type === "plan");
  if (plan && plan.index > (reply?.index ?? 0)) return plan;
  const isAgreement = reply && !isAnswer(reply) && isShortReply(reply.text) &&
    classifyMessage(reply.text).terms.length < 3;
  return isAgreement ? earlier.findLast(({ index }) => index < reply.index) : undefined;
}

function chooseConclusion(
  entries: Entry[],
  from: number,
  { lastEdit, commit }: Span,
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
  const corrections = isSummary ? [] : chooseCorrections(messages, request, span, relevance);
  const proposal = isSummary ? undefined : chooseProposal(entries, messages, span);
  const from = Math.max(request?.index ?? 0, proposal?.index ?? 0, span.previousCommit);
  const conclusion = chooseConclusion(entries, from, span, relevance, change.isCommit);

  const numbers = new Map(
    searchableMessages(stored).map(({ entry, ordinal }) => [entry, ordinal + 1]),
  );
  let remainingBytes = maxBytes;
  const quote = ({ entry, text: whole }: Message, bytes: number): Quote => {
    const text = passageOf(whole, relevance, Math.round(bytes));
    remainingBytes -= byteLength(text);
    const id = `${session}:${numbers.get(entry)}`;
    return entry.type === "delegation" ? { id, text, delegated: true } : { id, text };
  };
  const named = entries.slice(0, span.commit + 1).findLast((entry) => "branch" in entry);
  const quotedCorrections = corrections.map((message): Quote => ({
    ...quote(message, maxBytes * Math.min(0.2, 0.36 / corrections.length)),
    ...proposal && message.index > proposal.index && { isAfterProposal: true },
  }));
  const proposed = proposal && quote(proposal, maxBytes * 0.22);
  return {
    branch: named && "branch" in named ? named.branch : undefined,
    asked: request && quote(request, remainingBytes / 2),
    hasRequest: !!request && classifyMessage(request.text).grade === "request",
    proposed,
    corrections: quotedCorrections,
    concluded: conclusion && quote(conclusion, Math.min(remainingBytes, maxBytes * 0.65)),
  };
}
