/** Finds a secret in a sentence, after or before its name. */
import { isPlausibleSecret, isPlausibleSecretOrWord } from "./plausibility.ts";
import { type Link, linkAfter, linkedValueBefore } from "./link_words.ts";
import type { Mention } from "./mentions.ts";
import { indexOfUnspacedLetter } from "./writing_systems.ts";
import {
  isPlaceholder,
  isRandom,
  isStrongPassword,
  matchAt,
  type TextSpan,
  type Value,
  wordAt,
} from "./values.ts";
import { isOrdinaryWord, isPassphrase, isSecretLabel } from "./words.ts";

/**
 * Returns the span of the unquoted words from `at` to the end of the sentence, if they are a
 * passphrase or a seed phrase: "the passphrase is purple monkey dishwasher".
 */
export function passphraseAt(text: string, at: number, mention: Mention): TextSpan | undefined {
  if (mention.strength !== "password" || (mention.isAmbiguous && !/mnemonic/i.test(mention.name))) {
    return undefined;
  }
  const phrase = matchAt(/[a-z]{1,15}(?: [a-z]{1,15}){2,23}(?=\.?[ \t]{0,8}$|\. )/my, text, at)
    ?.[0];
  if (!phrase || mention.isForeign) return undefined;
  const words = phrase.split(" ");
  const minWords = /mnemonic|seed|recovery/i.test(mention.name)
    ? 12
    : /phrase/i.test(mention.name)
    ? 3
    : 4;
  return words.length >= minWords && isPassphrase(words)
    ? { start: at, end: at + phrase.length }
    : undefined;
}

const lineBefore = ({ before }: Mention): string => before.slice(before.lastIndexOf("\n") + 1);

/**
 * Whether the sentence states the value outright, so that even a plain word at the end of the
 * clause is the secret: "the password is swordfish", but not "if the password is swordfish".
 */
function statesValue(text: string, mention: Mention, link: Link, value: Value): boolean {
  const before = lineBefore(mention);
  const after = text.slice(value.end, value.end + 12);
  const endsClause = value.quote !== "" ||
    /^(?:\.?[ \t]*(?:\r?\n|$)|[.,] \S| and |[。，、])/.test(after);
  // Conditions, error messages and code describe a password or its source, and do not state it.
  const isNotStatement =
    /\b(?:forgot|reset|change|show|confirm) $|\b(?:if|when|whether|unless|because|since|sure|that|fail\w*|error|invalid|cannot|not|unable|wrong|let|va[rl]|const|private|public|readonly|pub)\b[^.]*$|[({][^)}]*$/i
      .test(before);
  if (!endsClause || isNotStatement) return false;
  if (/^[:：＝]$/.test(link.word)) return link.qualifier.split(" ").length <= 4;
  if (/^\d+$/.test(value.text)) return true;
  if (mention.isForeign || mention.strength !== "password") return false;
  return link.word === "to"
    ? /\b(?:chang|(?:re)?set|updat)\w* (?:\S+ ){0,3}$/i.test(before)
    : /^is\b|set to$/.test(link.word);
}

/**
 * Whether a neighbouring line is `NAME=…` too. In an env file, all the words after `NAME=` are the
 * value, but in a shell the later words are a command.
 */
function isInEnvFile(text: string, { before }: Mention, { end }: TextSpan): boolean {
  return /(?:^|\n)\w+=.*\n$/.test(before) || /^\r?\n\w+=/.test(text.slice(end, end + 80));
}

/**
 * Whether a value is in quotation marks (not backticks), beside an unambiguous word for "password".
 */
function isQuotedPassword({ strength, isAmbiguous }: Mention, { text, quote }: Value): boolean {
  return strength === "password" && !isAmbiguous && /["'“„«「『]/.test(quote) && text.length >= 4 &&
    ![isPlaceholder, isSecretLabel, isOrdinaryWord].some((test) => test(text));
}

/** Finds a value right after its name, in languages that need no "is": "с паролем fake1234". */
function findAdjacent(text: string, mention: Mention): TextSpan | undefined {
  const { end, isForeign, isAmbiguous } = mention;
  const hasSpace = text[end] === " ";
  if (!isForeign || isAmbiguous || (!hasSpace && indexOfUnspacedLetter(text.charAt(end - 1)) < 0)) {
    return undefined;
  }
  const value = wordAt(text, end + Number(hasSpace));
  if (!value || /\s/.test(value.text)) return undefined;
  if (isQuotedPassword(mention, value)) return value;
  return indexOfUnspacedLetter(value.text) < 0 && isPlausibleSecret(mention, value.text)
    ? value
    : undefined;
}

/** Finds a value after its name: "The password for staging is fake1234", "数据库密码是fake1234". */
export function findAfterName(text: string, mention: Mention): TextSpan | undefined {
  const { name, isForeign } = mention;
  const link = linkAfter(text, mention);
  const adjacent = link?.qualifier !== "" && findAdjacent(text, mention);
  if (adjacent) return adjacent;
  if (!link) return undefined;
  const phrase = /^(?:[:=]|is\b)/.test(link.word) && passphraseAt(text, link.end, mention);
  if (phrase && (link.word !== "=" || isInEnvFile(text, mention, phrase))) return phrase;
  // `findInCodeOrConfig` has already judged a plain `name=value`, and below `name: value`.
  if (!isForeign && link.qualifier === "" && link.word === "=") return undefined;
  const value = wordAt(text, link.end);
  if (!value) return undefined;
  if (name === "PIN" && /^\d{4,8}$/.test(value.text)) return value;
  if (statesValue(text, mention, link, value) && isPlausibleSecretOrWord(mention, value.text)) {
    return value;
  }
  if (!isForeign && link.qualifier === "" && link.word === ":") return undefined;
  return isPlausibleSecret(mention, value.text) ||
      (isForeign && link.qualifier === "" && isQuotedPassword(mention, value))
    ? value
    : undefined;
}

/** Finds a value before its name: "Use fake1234 as the password", "用fake1234作为密码". */
export function findBeforeName(text: string, mention: Mention): TextSpan | undefined {
  const link = linkedValueBefore(text, mention);
  const value = link && wordAt(text, link.start);
  if (!link || !value || value.end > link.end) return undefined;
  const { start, word } = link;
  const isToldToUse = word === "as" &&
    /\b(?:use|using|enter|type|try|with) $/i.test(text.slice(Math.max(0, start - 7), start));
  const isStated = mention.strength === "password" &&
    (isToldToUse || (word === "is" && value.quote !== ""));
  return (isStated ? isPlausibleSecretOrWord : isPlausibleSecret)(mention, value.text)
    ? value
    : undefined;
}

/**
 * Finds a word near "password" on the same line, whatever the grammar: "password reset, try
 * Fake#41x". The word must mix both cases with digits, and also have a symbol or be long and
 * random. Ordinary words never look like that.
 */
export function findNearName(text: string, mention: Mention): TextSpan | undefined {
  if (mention.strength !== "password" || mention.isAmbiguous) return undefined;
  const from = mention.start - lineBefore(mention).length;
  const nearbyText = text.slice(from, mention.end) + matchAt(/.{0,80}/y, text, mention.end)?.[0];
  if (!/\d/.test(nearbyText)) return undefined;
  const words =
    /(?<![^\s"'`(\u2000-\uffff])[\w!@#$%^&*+\u00c0-\u052f-]{8,40}(?=[.,;]?[\s"'`)\u2000-\uffff]|[.,;]?$)/g;
  for (const { 0: word, index } of nearbyText.matchAll(words)) {
    const isSecret = isStrongPassword(word) ||
      (/^(?=.*[A-Z])(?=.*[a-z])(?=(?:\D*\d){3})[A-Za-z\d]+$/.test(word) && isRandom(word, 16));
    const value = isSecret && isPlausibleSecret(mention, word)
      ? wordAt(text, from + index)
      : undefined;
    if (value?.text === word) return value;
  }
  return undefined;
}
