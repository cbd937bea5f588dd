/** Reads what `distill` needs from the user's own sessions of a project. */
import type { Context } from "../home/context.ts";
import { errorSignature } from "../lessons/error_signature.ts";
import { teammateFinder } from "../projects/author.ts";
import type { Project } from "../projects/projects.ts";
import { sentencesOf } from "../provenance/message_subject.ts";
import { answerTo, type SessionMessage, sessionMessages } from "../provenance/session_messages.ts";
import { checksum } from "../system/hash.ts";
import { proseOf } from "../text/messages/pasted.ts";
import { userWrittenText } from "../text/messages/user_text.ts";
import { isScripted } from "../vault/sessions/recent.ts";
import {
  type EntryOf,
  readEntries,
  readStart,
  sessionNames,
  sessionPath,
  type Via,
} from "../vault/sessions/session.ts";

/** Something that happened in a session. */
export interface Occurrence {
  /** The entry, as `SESSION:ENTRY`, which is an id that `get` and `remember` accept. */
  source: string;
  session: string;
  /** The session from which this session descends through forks and subagents, or else itself. */
  conversation: string;
  at: number;
  text: string;
}

/** A message of the user. `text` is without pasted logs and code. */
export interface Remark extends Occurrence {
  /** The position among the session's messages. */
  index: number;
  sentences: string[];
  via?: Via;
  /** The agent's question that the message answers. */
  question?: string;
  /** The first words of the agent's answer. */
  answerOpening?: string;
  opensSession: boolean;
  /** Set for a plan, a specification or a saved prompt, which the user did not type just then. */
  isDocument: boolean;
}

/** A command that failed. `text` is the command. */
export interface FailedRun extends Occurrence {
  error: string;
  signature: string;
}

/** The lists are in order of time. */
export interface History {
  remarks: Remark[];
  failures: FailedRun[];
  /** `text` is the commit's subject. */
  commits: Occurrence[];
  /** When each command last passed. */
  lastPassed: Map<string, number>;
}

const MAX_TYPED_CHARS = 2000;
const ANSWER_OPENING_CHARS = 160;
/** A message of this size that recurs with only its numbers changed is a saved prompt. */
const MIN_TEMPLATE_CHARS = 300;
const MIN_TEMPLATE_LINES = 3;
const MIN_TEMPLATE_USES = 3;
/** An agent never gives the same answer of this length twice. */
const MIN_UNIQUE_ANSWER_CHARS = 200;
/** Matches the opening of a message in which a host hands the agent's own plan back. */
const PLAN_OPENING = /^[^\n]{0,80}\bplan:\s*\n/i;

export function readMessages({ env }: Context, project: string, session: string): SessionMessage[] {
  return sessionMessages(session, readEntries(sessionPath(env, project, session)));
}

function conversationOf(session: string, starts: Map<string, EntryOf<"session"> | undefined>) {
  const lineage = new Set([session]);
  for (const name of lineage) {
    const { forkOf, parent = forkOf } = starts.get(name) ?? {};
    if (parent) lineage.add(parent);
  }
  return [...lineage].at(-1) ?? session;
}

/** Whether a person typed the prompts. A subagent's come from a model, and a script's are fixed. */
function hasPerson(start: EntryOf<"session"> | undefined, messages: SessionMessage[]): boolean {
  if (start?.background) return false;
  if (!start?.scripted || messages.some(({ entry }) => entry.type === "delegation")) return true;
  const prompts = messages.filter(({ words }) => words !== undefined).length;
  return !isScripted({ scriptedPrompts: prompts });
}

/**
 * Returns the keys that a message shares with its copies in forked and resumed sessions. A copy
 * keeps either the message's time or the agent's answer.
 */
function copyKeys(messages: SessionMessage[], index: number): string[] {
  const { entry, text } = messages[index] as SessionMessage;
  const answer = answerTo(messages, index)?.text ?? "";
  return [entry.at, ...answer.length >= MIN_UNIQUE_ANSWER_CHARS ? [answer] : []]
    .map((trait) => checksum(`${trait} ${text}`));
}

/**
 * Returns the sentences that the user surely wrote. Lines of a pasted log may pass for prose, so of
 * a message with a paste only the opening and the end count.
 */
function ownSentences(prose: string, written: string): string[] {
  const sentences = sentencesOf(prose.slice(0, MAX_TYPED_CHARS)).map((sentence) => sentence.trim());
  const hasPaste = prose.length < 0.8 * written.length;
  return sentences.filter((_, index) => !hasPaste || index < 2 || index === sentences.length - 1);
}

/** Returns what the uses of one saved prompt have in common, if the text is large enough for one. */
function templateKey(text: string): string | undefined {
  const isLarge = text.length >= MIN_TEMPLATE_CHARS ||
    text.split(/\n+/).length >= MIN_TEMPLATE_LINES;
  return isLarge
    ? text.slice(0, 2 * MIN_TEMPLATE_CHARS).replace(/\d+/g, "0").slice(0, MIN_TEMPLATE_CHARS)
    : undefined;
}

export async function readHistory(context: Context, project: Project): Promise<History> {
  const { env } = context;
  const teammateOf = teammateFinder(context, project);
  const starts = new Map(
    sessionNames(env, project.id).map((
      name,
    ) => [name, readStart(sessionPath(env, project.id, name))]),
  );
  const history: History = { remarks: [], failures: [], commits: [], lastPassed: new Map() };
  const templateUses = new Map<string, Remark[]>();
  const seen = new Set<string>();
  const isCopy = (keys: string[]): boolean => {
    const isSeen = keys.some((key) => seen.has(key));
    for (const key of keys) seen.add(key);
    return isSeen;
  };
  // An original is read before its copies.
  const sessions = [...starts].sort(([, a], [, b]) =>
    Number(!!a?.forkOf) - Number(!!b?.forkOf) || (a?.at ?? 0) - (b?.at ?? 0)
  );
  for (const [session, start] of sessions) {
    // Teammates distill their own sessions. Here their words would be mistaken for the user's.
    if (await teammateOf(start?.author)) continue;
    const messages = readMessages(context, project.id, session);
    const conversation = conversationOf(session, starts);
    const isPersons = hasPerson(start, messages);
    const firstRemark = messages.findIndex(({ words }) => words !== undefined);
    const commands = new Map<string, string>();
    for (const [index, { entry, text, words, undone, outcome }] of messages.entries()) {
      if (undone) continue;
      const { at } = entry;
      const occurrence = { source: `${session}:${entry.id}`, session, conversation, at, text };
      if (entry.type === "commit") history.commits.push(occurrence);
      else if (entry.type === "tool" && entry.command) {
        commands.set(entry.call, text);
        if (outcome === "ok" && at > (history.lastPassed.get(text) ?? 0)) {
          history.lastPassed.set(text, at);
        }
      } else if (entry.type === "error") {
        const command = commands.get(entry.call);
        const signature = errorSignature(text, start?.worktree);
        if (command && signature && !isCopy([`${entry.call} ${at}`])) {
          history.failures.push({ ...occurrence, text: command, error: text, signature });
        }
      } else if (
        entry.type === "user" && words && isPersons && !isCopy(copyKeys(messages, index))
      ) {
        const written = userWrittenText(text);
        const prose = proseOf(written);
        const remark = {
          ...occurrence,
          index,
          text: prose.slice(0, MAX_TYPED_CHARS),
          sentences: ownSentences(prose, written),
          via: entry.via,
          question: entry.question,
          answerOpening: answerTo(messages, index)?.text.slice(0, ANSWER_OPENING_CHARS),
          opensSession: index === firstRemark,
          isDocument: prose.length > MAX_TYPED_CHARS || PLAN_OPENING.test(words),
        };
        history.remarks.push(remark);
        const key = templateKey(written);
        if (key && !templateUses.get(key)?.push(remark)) templateUses.set(key, [remark]);
      }
    }
  }
  for (const list of [history.remarks, history.failures, history.commits]) {
    list.sort((a, b) => a.at - b.at);
  }
  const templates = [...templateUses.values()].filter(({ length }) => length >= MIN_TEMPLATE_USES);
  for (const remark of templates.flat()) remark.isDocument = true;
  return history;
}
