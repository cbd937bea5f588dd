/**
 * Removes secrets from text before the text is written anywhere. The rules are in `secrets/`.
 *
 * Every pattern starts at a fixed word, and either reads a bounded length or never backtracks, so
 * the time is linear in the input. Each pattern is guarded by a cheap test, so a hook compiles only
 * the patterns that its text needs.
 */
import { findInCommands } from "./secrets/commands.ts";
import { findKnownFormats } from "./secrets/known_formats.ts";
import { findNamedSecrets } from "./secrets/named_secrets.ts";
import { findInSecretStoreCommands } from "./secrets/secret_stores.ts";
import { findInUrlsAndHeaders } from "./secrets/web.ts";

/** The text that replaces a secret. */
export const REDACTED_MARK = "[redacted]";

export interface Redaction {
  text: string;
  /**
   * A description of each removed secret, such as "a private key". It reveals no part of the
   * secret.
   */
  removed: string[];
}

type SecretSpan = [start: number, end: number, description: string];

/** Replaces each span with `replacement`. Overlapping spans are replaced, and listed, only once. */
function replaceSpans(text: string, spans: SecretSpan[], replacement: string): Redaction {
  const removed: string[] = [];
  let result = "";
  let from = 0;
  for (const [start, end, description] of spans.sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
    if (start >= from) {
      result += text.slice(from, start) + replacement;
      removed.push(description);
    }
    from = Math.max(from, end);
  }
  return { text: result + text.slice(from), removed };
}

/** Whether a `<private>` tag is only talked about, as in "use the <private> tag". */
function isOnlyMentioned(before: string, after: string): boolean {
  return /\b(?:the|an?|in|inside|with|of|use|between|after|unclosed) $/i.test(before) &&
      /^(?:\s|$)/.test(after) ||
    /^(?:[.,;:)?](?:\s|$)| (?:tags?|elements?|blocks?|markers?|sections?|and|or|is|to)\b)/.test(
      after,
    );
}

/**
 * Returns the spans of `<private>` elements. A tag in quotes is ignored. A tag that is never closed
 * hides the rest of the text, unless it is only talked about.
 */
function privateSpans(text: string): SecretSpan[] {
  const spans: SecretSpan[] = [];
  const openTags: [start: number, end: number][] = [];
  const description = "text in <private> tags";
  for (
    const { 0: tag, 1: isClosingTag, index } of text.matchAll(/<(\/?)private(?: [^<>]{0,200})?>/gi)
  ) {
    const end = index + tag.length;
    if (/^(["'`])\1$/.test(text.charAt(index - 1) + text.charAt(end))) continue;
    const opening = isClosingTag ? openTags.pop() : void openTags.push([index, end]);
    if (opening) spans.push([opening[0], end, description]);
  }
  const unclosed = openTags.find(([start, end]) =>
    !isOnlyMentioned(text.slice(Math.max(0, start - 12), start), text.slice(end, end + 12))
  );
  return unclosed ? [...spans, [unclosed[0], text.length, description]] : spans;
}

/** Removes what `<private>` tags hide, and nothing else. It is quick even on megabytes of text. */
export function removePrivateText(text: string): Redaction {
  return replaceSpans(text, text.includes("<") ? privateSpans(text) : [], "");
}

function redactOnce(original: string): Redaction {
  const publicPart = removePrivateText(original);
  const spans: SecretSpan[] = [];
  for (
    const find of [
      findKnownFormats,
      findInUrlsAndHeaders,
      findInCommands,
      findInSecretStoreCommands,
      findNamedSecrets,
    ]
  ) {
    find(publicPart.text, (start, end, description) => {
      // The value may be an earlier `[redacted]`, with or without its closing bracket.
      if (!REDACTED_MARK.startsWith(publicPart.text.slice(start, end))) {
        spans.push([start, end, description]);
      }
    });
  }
  const { text, removed } = replaceSpans(publicPart.text, spans, REDACTED_MARK);
  return { text, removed: [...publicPart.removed, ...removed] };
}

/** Bounds the running time. Only deliberately crafted text needs more than two passes. */
const MAX_PASSES = 5;

/**
 * Removes secrets and the content of `<private>` tags, and lists what was removed. A removal
 * changes the text around the next value, so the rules are repeated until they find nothing more.
 */
export function redactWithReport(original: string): Redaction {
  let result: Redaction = { text: original, removed: [] };
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const { text, removed } = redactOnce(result.text);
    if (text === result.text) break;
    result = { text, removed: [...result.removed, ...removed] };
  }
  return result;
}

/** Returns the text with each secret replaced by `[redacted]`, and without `<private>` elements. */
export function redact(text: string): string {
  return redactWithReport(text).text;
}
