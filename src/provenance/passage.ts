/** Shortens a message to the sentences that say the most about a subject. */
import { queryTerms, termsOf } from "../search/terms.ts";
import { byteLength } from "../system/text.ts";
import { withoutBoldMarkers } from "../text/bold.ts";
import { oneLine } from "../text/sanitise.ts";

/** The share of a passage that is reserved for the message's opening, which states its point. */
const OPENING_SHARE = 0.55;
/** A sentence is left out rather than clipped to fewer bytes than this. */
const MIN_CLIPPED_BYTES = 100;
const MAX_SCANNED_CHARACTERS = 12_000;

/** Counts how many of a subject's terms a text contains. */
export type Relevance = (text: string) => number;

export function relevanceTo(subject: string): Relevance {
  const wanted = new Set(queryTerms(subject));
  return (text) =>
    new Set(termsOf(text.slice(0, MAX_SCANNED_CHARACTERS)).filter((term) => wanted.has(term))).size;
}

/** Splits a message into sentences and list items, without Markdown's marks and table rules. */
function sentencesOf(message: string): string[] {
  return withoutBoldMarkers(message.slice(0, MAX_SCANNED_CHARACTERS))
    .replace(/^#{1,6} +(.*?)[:.]?$/gm, "$1:")
    .replace(/\[([^\]\n]{1,200})\]\([^)\s]{1,500}\)/g, "$1")
    .split(/\n+|(?<=[^\s\d][.!?])\s+(?=\p{Lu})|(?<=[。！？])/u)
    .map((sentence) => sentence.trim()).filter((sentence) => /[\p{L}\p{N}]/u.test(sentence))
    .filter((sentence) => !/^```/.test(sentence));
}

/**
 * Returns a message on one line of about `maxBytes`: its opening, and then its most relevant later
 * sentences, in their order. "…" marks what was left out. Code blocks are left out first.
 */
export function passageOf(message: string, relevance: Relevance, maxBytes: number): string {
  const isShort = byteLength(message) <= maxBytes;
  const prose = isShort ? message : message.replace(/^\s*```[^]*?\n\s*```/gm, "");
  const sentences = sentencesOf(prose.trim() ? prose : message);
  if (sentences.length === 0) return oneLine(message, maxBytes);
  const chosen = new Map<number, string>();
  let remainingBytes = maxBytes;
  const choose = (index: number): void => {
    const sentence = oneLine(sentences[index] ?? "", remainingBytes);
    chosen.set(index, sentence);
    remainingBytes -= byteLength(sentence) + 1;
  };
  const hasRoom = (): boolean => remainingBytes >= MIN_CLIPPED_BYTES;
  const fits = (index: number): boolean => byteLength(sentences[index] ?? "") <= remainingBytes;
  while (chosen.size < sentences.length && remainingBytes > maxBytes * (1 - OPENING_SHARE)) {
    choose(chosen.size);
  }
  const rest = sentences.map((sentence, index) => ({ index, score: relevance(sentence) }))
    .slice(chosen.size);
  const isRestShort = byteLength(sentences.slice(chosen.size).join(" ")) <= remainingBytes;
  // A single shared term is usually chance, so such sentences keep their order.
  const rank = (score: number): number => score > 1 ? score : 0;
  for (const { index, score } of rest.sort((a, b) => rank(b.score) - rank(a.score))) {
    if (isRestShort || hasRoom() || (fits(index) && (chosen.has(index - 1) || rank(score) > 0))) {
      choose(index);
    }
  }
  return [...chosen].sort(([a], [b]) => a - b).map(([index, sentence]) =>
    chosen.has(index + 1) || index === sentences.length - 1 || sentence.endsWith("…")
      ? sentence
      : `${sentence} …`
  ).join(" ");
}
