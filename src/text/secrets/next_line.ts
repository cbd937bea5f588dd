/** Finds a secret on a line of its own below its name, or in a code fence below the name. */
import { isPlausibleSecret, isPlausibleSecretOrWord } from "./plausibility.ts";
import { linkAfter } from "./link_words.ts";
import type { Mention } from "./mentions.ts";
import { passphraseAt } from "./sentences.ts";
import { extendToWholeValue, matchAt, type TextSpan, type Value, wordAt } from "./values.ts";

/**
 * Matches from the end of a name to the text of the next line, across blank lines, the opening of a
 * code fence and a list or quote marker. The groups are the rest of the name's line, the fence's
 * opening and the fence's language.
 */
const TO_NEXT_LINE =
  /([^\n]{0,80})\n(?:[ \t\r]{0,80}\n){0,2}([ \t]{0,80}(?:`{3,9}|~{3,9})(\w{0,20})\r?\n)?[ \t]{0,80}(?:[>*-] )?/y;

/** Returns the word at an offset, if only closing quotes or a full stop follow it on its line. */
function lastWordOnLineAt(text: string, at: number): Value | undefined {
  const word = wordAt(text, at);
  const value = word && extendToWholeValue(text, word);
  const lineEnd = /[`"'*”」»]{0,3}[.。]?[ \t\r]{0,80}(?:\n|$)/y;
  return value && matchAt(lineEnd, text, value.end) ? value : undefined;
}

/**
 * Returns the secrets on the lines below a mention, as in "Password:\nfake1234". A line that is
 * only a label accepts more kinds of value than a sentence that happens to mention a password.
 */
export function findBelowName(text: string, mention: Mention): TextSpan[] {
  const [gap, restOfLine = "", fence, language = ""] = matchAt(TO_NEXT_LINE, text, mention.end) ??
    [];
  // The name is the last column title of a CSV header, so the next line is a whole row.
  if (!gap || (!restOfLine.trim() && /[,;]\S*$/.test(mention.before))) return [];
  const at = mention.end + gap.length;
  const linkEnd = linkAfter(text, mention)?.end ?? -1;
  const hasLink = linkEnd >= 0 &&
    text.slice(linkEnd, mention.end + restOfLine.length).trim() === "";
  const isLabel = hasLink || /^[\s`*"\\]*$/.test(restOfLine);
  const phrase = isLabel && (hasLink || fence) && passphraseAt(text, at, mention);
  if (phrase) return [phrase];
  const first = lastWordOnLineAt(text, at);
  if (!first) return [];
  if (!isLabel) {
    // A sentence that only mentions a secret could also introduce a commit hash or an identifier.
    const introducesValue = fence || /[:：]\s*$/.test(restOfLine);
    const isSecret = introducesValue && mention.strength !== "key" &&
      !/^[\da-f]{40}$/.test(first.text) &&
      isPlausibleSecret({ ...mention, isAmbiguous: true }, first.text);
    return isSecret ? [first] : [];
  }
  const isCodeStatement = /(?:^|\n)\s*(?:if|elif|else|for|while|with|case|def|class)\b.*$/
    .test(mention.before);
  const isEnvVariable = /^[A-Z\d]+(?:_[A-Z\d]+)+$/.test(mention.name) &&
    /(?:^|\n)$/.test(mention.before) && first.text !== first.text.toUpperCase();
  const isAnnounced = hasLink || !!fence || isEnvVariable;
  // Without a colon, a fence or a variable name, `address1` below `password` is a list item.
  if (!isAnnounced && /^[a-z_]+\d?$/.test(first.text)) return [];
  // A plain word could also be a step in a list, a line of code, or a command in a shell fence.
  const acceptsPlainWord = isAnnounced && !isCodeStatement && !/[*-] $/.test(gap) &&
    /^(?:te?xt|plain\w*)?$/.test(language);
  if (!(acceptsPlainWord ? isPlausibleSecretOrWord : isPlausibleSecret)(mention, first.text)) {
    return [];
  }
  // More secrets may follow, one on each line. They must pass the stricter test.
  const values = [first];
  for (let last = first;;) {
    const gap = matchAt(/[^\n]{0,90}\n[ \t]{0,80}(?:[>*-] )?/y, text, last.end)?.[0];
    const next = gap && lastWordOnLineAt(text, last.end + gap.length);
    if (!next || !isPlausibleSecret({ ...mention, isAmbiguous: true }, next.text)) return values;
    values.push(last = next);
  }
}
