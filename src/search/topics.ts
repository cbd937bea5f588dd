/**
 * Assigns topics to sessions and records. A topic is a label that can also be used as a search
 * filter.
 */
import { DEFAULT_TOPICS, type Topics } from "../home/config.ts";
import type { Environment } from "../system/environment.ts";
import type { Kind, MemoryRecord } from "../vault/records/record.ts";
import { readHead, sessionPath } from "../vault/sessions/session.ts";

const KEYWORDS: Record<string, string> = {
  problems:
    "bug bugs error errors crash crashes crashed fail fails failed failing failure broken " +
    "fix fixed exception regression problem issue workaround debug",
  architecture: "architecture design schema module modules interface layer layers component " +
    "components structure pattern api service refactor",
  planning:
    "plan plans planning roadmap milestone milestones todo backlog sprint deadline priority " +
    "schedule estimate",
  decisions:
    "decide decided decision decisions chose choose chosen tradeoff trade-off alternative " +
    "agreed switched",
  sessions: "session handoff recap summary standup",
  references: "reference references docs documentation link url manual rfc article guide",
};

const FALLBACK = "discoveries";
const KIND_HINTS: Partial<Record<Kind, string>> = {
  trap: "problems",
  decision: "decisions",
  plan: "planning",
  spec: "architecture",
};

/** The signals for a topic, strongest first. */
export interface TopicSignals {
  /** A topic that was asked for by name. */
  explicit?: string;
  /** The text whose whole words are scored against each topic's keywords. */
  text?: string;
  /** A suggestion, used only when no keyword matches. */
  hint?: string;
  /** The topics to choose from: names, or names with their keywords. */
  topics?: string[] | Record<string, string[]>;
}

export function topicNames(topics: Topics): string[] {
  return Array.isArray(topics) ? topics : Object.keys(topics);
}

/**
 * Picks one of the configured topics: the explicit one, else the best by keywords, else the hinted
 * one, else `discoveries` (or the last topic, where that is not among them).
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.equal(deriveTopic({ text: "The build crashed with an error" }), "problems");
 * assert.equal(deriveTopic({ text: "a terror of a prefix", hint: "planning" }), "planning");
 * ```
 */
export function deriveTopic(signals: TopicSignals): string {
  const { explicit, text = "", hint } = signals;
  const topics = signals.topics && topicNames(signals.topics).length > 0
    ? signals.topics
    : DEFAULT_TOPICS;
  const names = topicNames(topics);
  const findTopic = (wanted?: string): string | undefined =>
    names.find((name) => name.toLowerCase() === wanted?.trim().toLowerCase());
  const padWords = (words: string): string =>
    ` ${words.toLowerCase().match(/[\p{L}\p{N}_]+/gu)?.join("  ")} `;
  const words = padWords(text);
  let best: { name?: string; score: number } = { score: 0 };
  for (const name of names) {
    const keywords = Array.isArray(topics)
      ? Object.hasOwn(KEYWORDS, name) ? KEYWORDS[name]?.split(" ") : [name]
      : topics[name];
    const score = keywords?.reduce(
      (sum, keyword) => sum + words.split(padWords(keyword)).length - 1,
      0,
    );
    if (text && score && score > best.score) best = { name, score };
  }
  return findTopic(explicit) ?? best.name ?? findTopic(hint) ?? findTopic(FALLBACK) ??
    names.at(-1) ?? FALLBACK;
}

/** Returns a record's topic. A tag that names a topic counts as an explicit choice. */
export function recordTopic({ kind, title, body, tags }: MemoryRecord, topics: Topics): string {
  const explicit = tags.find((tag) => topicNames(topics).includes(tag));
  return deriveTopic({ explicit, text: `${title}\n${body}`, hint: KIND_HINTS[kind], topics });
}

/** Returns a session's topic, judged from the start of the session's file. */
export function sessionTopic(
  env: Environment,
  project: string,
  name: string,
  topics: Topics,
): string {
  const entries = readHead(sessionPath(env, project, name), 64 * 1024);
  const explicit = entries[0]?.type === "session" ? entries[0].topic : undefined;
  const text = entries.map((entry) => "text" in entry ? entry.text : "").join("\n");
  return deriveTopic({ explicit, text, topics });
}
