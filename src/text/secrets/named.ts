/** Secrets that are known by a name near them: in code or config, a sentence, a fence or a table. */
import { findBelowName } from "./below.ts";
import { findMentions, type Mention } from "./mentions.ts";
import { findAfterName, findBeforeName, findNearName } from "./sentences.ts";
import { findInSyntax } from "./syntax.ts";
import { findInTables } from "./tables.ts";
import { type Found, matchAt, type Span, wholeValue } from "./values.ts";

/**
 * Whether the rules for prose could find anything. An ambiguous name needs a value that looks
 * random, so "the tests pass" costs a hook no further patterns.
 */
function isWorthReading(text: string, { name, ambiguous, start, end }: Mention): boolean {
  if (/^(?:pass|passwd|auth|salt|pepper|pat|pin)$|\.\d$/.test(name)) return false;
  return !ambiguous || /^(?:PIN|mnemonic)$/i.test(name) ||
    /[^\s\d]\d\S{5}|\S{5}[^\s\d]\d|\S{3}\d\S{3}|[A-Za-z]{16}/.test(
      text.slice(Math.max(0, start - 80), end + 160),
    );
}

/** Whether an ambiguous word ends a sentence or has two more words after it, as no syntax does. */
function isPlainProse(text: string, { name, ambiguous, end }: Mention): boolean {
  return ambiguous && /^[A-Za-z][a-z]+$/.test(name) &&
    matchAt(/[.!](?:\s|$)|,? (?!is |for )[a-z]{1,15}[.,]? [a-z]{1,15}[ .,\n]/y, text, end) !== null;
}

function valuesOf(text: string, mention: Mention): Span[] {
  const inSyntax = isPlainProse(text, mention) ? undefined : findInSyntax(text, mention);
  if (!isWorthReading(text, mention)) return inSyntax ? [inSyntax] : [];
  const inSentence = findAfterName(text, mention);
  const following = [inSyntax ?? [], inSentence ? wholeValue(text, inSentence) : []].flat();
  if (following.length > 0) return following;
  const before = findBeforeName(text, mention) ?? findNearName(text, mention);
  return [before ?? [], findBelowName(text, mention)].flat();
}

export function findNamed(text: string, found: Found): void {
  const mentions = findMentions(text);
  let read = 0;
  for (const mention of mentions) {
    // A name inside a secret names nothing, and to read on from each would take quadratic time.
    if (mention.end <= read) continue;
    for (const { start, end } of valuesOf(text, mention)) {
      found(start, end, `the value of ${mention.name}`);
      read = Math.max(read, end);
    }
  }
  if (mentions.length > 0) findInTables(text, mentions, found);
}
