/** Finds secrets by a name near them, in code, config, sentences, code fences and tables. */
import { findBelowName } from "./next_line.ts";
import { findMentions, type Mention } from "./mentions.ts";
import { findAfterName, findBeforeName, findNearName } from "./sentences.ts";
import { findInCodeOrConfig } from "./code_and_config.ts";
import { findInTables } from "./tables.ts";
import { extendToWholeValue, matchAt, type ReportSecret, type TextSpan } from "./values.ts";

/**
 * Whether the rules for prose could find anything near a mention. An ambiguous name needs a
 * random-looking value nearby, so a phrase like "the tests pass" makes a hook compile no more
 * patterns.
 */
function mayHaveValueInProse(text: string, { name, isAmbiguous, start, end }: Mention): boolean {
  if (/^(?:pass|passwd|auth|salt|pepper|pat|pin)$|\.\d$/.test(name)) return false;
  return !isAmbiguous || /^(?:PIN|mnemonic)$/i.test(name) ||
    /[^\s\d]\d\S{5}|\S{5}[^\s\d]\d|\S{3}\d\S{3}|[A-Za-z]{16}/.test(
      text.slice(Math.max(0, start - 80), end + 160),
    );
}

/**
 * Whether an ambiguous name is a word in a sentence: the sentence ends there ("the tests pass."),
 * or two more words follow. Neither happens in code or config.
 */
function isPlainProse(text: string, { name, isAmbiguous, end }: Mention): boolean {
  return isAmbiguous && /^[A-Za-z][a-z]+$/.test(name) &&
    matchAt(/[.!](?:\s|$)|,? (?!is |for )[a-z]{1,15}[.,]? [a-z]{1,15}[ .,\n]/y, text, end) !== null;
}

/** Returns a mention's secret values. A value after the name wins over one before or below it. */
function secretsOfMention(text: string, mention: Mention): TextSpan[] {
  const inSyntax = isPlainProse(text, mention) ? undefined : findInCodeOrConfig(text, mention);
  if (!mayHaveValueInProse(text, mention)) return inSyntax ? [inSyntax] : [];
  const inSentence = findAfterName(text, mention);
  const following = [inSyntax ?? [], inSentence ? extendToWholeValue(text, inSentence) : []].flat();
  if (following.length > 0) return following;
  const before = findBeforeName(text, mention) ?? findNearName(text, mention);
  return [before ?? [], findBelowName(text, mention)].flat();
}

/** Reports the value of each secret's name in the text: `DB_PASSWORD=fake1234`. */
export function findNamedSecrets(text: string, report: ReportSecret): void {
  const mentions = findMentions(text);
  let scannedUntil = 0;
  for (const mention of mentions) {
    // Skip a name inside a secret that was already found. Scanning from each such name would take
    // quadratic time.
    if (mention.end <= scannedUntil) continue;
    for (const { start, end } of secretsOfMention(text, mention)) {
      report(start, end, `the value of ${mention.name}`);
      scannedUntil = Math.max(scannedUntil, end);
    }
  }
  if (mentions.length > 0) findInTables(text, mentions, report);
}
