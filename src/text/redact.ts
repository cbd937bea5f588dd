/**
 * Takes secrets out of text before it is written anywhere. Every pattern starts at a fixed word and
 * reads a bounded stretch or never goes back, so the time is linear in the input. Each stands behind
 * a cheap test, so a hook compiles only those that its text calls for.
 */
import { findInCommands } from "./secrets/commands.ts";
import { findKeys } from "./secrets/keys.ts";
import { findNamed } from "./secrets/named.ts";
import { findGivenToStores } from "./secrets/stores.ts";
import { findOnTheWeb } from "./secrets/web.ts";

export const MARK = "[redacted]";

export interface Redaction {
  text: string;
  /** What was taken out, in words that give nothing of it away. */
  removed: string[];
}

type Span = [start: number, end: number, what: string];

function replaced(text: string, spans: Span[], mark: string): Redaction {
  const removed: string[] = [];
  let kept = "";
  let from = 0;
  for (const [start, end, what] of spans.sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
    if (start >= from) {
      kept += text.slice(from, start) + mark;
      removed.push(what);
    }
    from = Math.max(from, end);
  }
  return { text: kept + text.slice(from), removed };
}

/** Whether a tag is talked about: it stands in quotes, or as a noun in its sentence. */
function isMention(before: string, after: string): boolean {
  return /\b(?:the|an?|in|inside|with|of|use|between|after|unclosed) $/i.test(before) &&
      /^(?:\s|$)/.test(after) ||
    /^(?:[.,;:)?](?:\s|$)| (?:tags?|elements?|blocks?|markers?|sections?|and|or|is|to)\b)/.test(
      after,
    );
}

/** What stands between `<private>` tags. One that is never closed hides the rest of the text. */
function privateSpans(text: string): Span[] {
  const spans: Span[] = [];
  const open: [start: number, end: number][] = [];
  const what = "text in <private> tags";
  for (const { 0: tag, 1: closes, index } of text.matchAll(/<(\/?)private(?: [^<>]{0,200})?>/gi)) {
    const end = index + tag.length;
    if (/^(["'`])\1$/.test(text.charAt(index - 1) + text.charAt(end))) continue;
    const opening = closes ? open.pop() : void open.push([index, end]);
    if (opening) spans.push([opening[0], end, what]);
  }
  const unclosed = open.find(([start, end]) =>
    !isMention(text.slice(Math.max(0, start - 12), start), text.slice(end, end + 12))
  );
  return unclosed ? [...spans, [unclosed[0], text.length, what]] : spans;
}

function redactOnce(original: string): Redaction {
  const open = replaced(original, original.includes("<") ? privateSpans(original) : [], "");
  const spans: Span[] = [];
  for (const find of [findKeys, findOnTheWeb, findInCommands, findGivenToStores, findNamed]) {
    find(open.text, (start, end, what) => {
      // What is read as a value may be a mark, or the part of one before its bracket.
      if (!MARK.startsWith(open.text.slice(start, end))) spans.push([start, end, what]);
    });
  }
  const { text, removed } = replaced(open.text, spans, MARK);
  return { text, removed: [...open.removed, ...removed] };
}

/** Bounds the time. Only text that was built for the purpose needs more than two. */
const MOST_PASSES = 5;

/**
 * The text without secrets and without anything inside `<private>` tags, and what those were. A
 * removal changes what stands near the next value, so the rules run until they find nothing more.
 */
export function redactAndTell(original: string): Redaction {
  let result: Redaction = { text: original, removed: [] };
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const { text, removed } = redactOnce(result.text);
    if (text === result.text) break;
    result = { text, removed: [...result.removed, ...removed] };
  }
  return result;
}

export function redact(text: string): string {
  return redactAndTell(text).text;
}
