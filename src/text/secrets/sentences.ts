/** A secret in a sentence, after its name or before it. */
import { fits, fitsAsWord } from "./fit.ts";
import { AS, COPULAS, UNSPACED_BEFORE, UNSPACED_LINKS } from "./languages.ts";
import type { Mention } from "./mentions.ts";
import { firstUnspaced, STOPS, UNSPACED } from "./scripts.ts";
import {
  isRandom,
  isStandIn,
  isStrongPassword,
  matchAt,
  type Span,
  type Value,
  wordAt,
} from "./values.ts";
import { isEcho, isOrdinaryWord, isPassphrase } from "./words.ts";

/** What starts a remark on a name, as in "the password for the staging database". */
const PREPOSITION =
  /^ (?:for|of|to|on|in|into|at|(?:that|which|I|we|you)|für|de|del|du|do|da|di|per|para|pour|van|voor|[^\0-\x7f]+) /;

const ENGLISH_LINK =
  "(?:is|was|(?:should|will|must|would) be|remains)(?: now| still| just| always)?|(?:(?:is|was|been) )?(?:re)?set to|to(?!(?: \\S{1,40}){1,4} is )";

let linkAfter: RegExp | undefined;
let linkBefore: RegExp | undefined;

interface Link {
  /** The words between the name and the link. */
  remark: string;
  /** A colon, a sign, or a word such as "is". Empty where the value follows directly. */
  word: string;
  end: number;
}

/** What links a name to what follows it: `password| for the database is |X`. */
export function linkAt(text: string, { end, foreign }: Mention): Link | undefined {
  linkAfter ??= new RegExp(
    `[\`*"'”」]{0,2}((?: (?:[^\\s.,;:!?=${STOPS}]|\\.(?=\\w)){1,40}){0,7}?|(?: \\(|（)[^\\n()（）]{1,30}[)）])` +
      `(?:\\*{0,2} ?([:：=＝])(?:\\*\\*(?=\\s))?| (${ENGLISH_LINK}|${COPULAS}|[-–—]|->|→)(?: это)?(?::|(?=\\s))| ?(${UNSPACED_LINKS})[:：]?)[ \\t\\u3000]{0,8}`,
    "y",
  );
  const match = matchAt(linkAfter, text, end);
  if (!match) return undefined;
  const [whole, remark = "", sign, word, particle] = match;
  // A colon that no space follows is part of an address or a time.
  if (remark && whole.endsWith(":") && /[!-~]/.test(text[end + whole.length] ?? "")) {
    return undefined;
  }
  const isRemark = foreign || /^$|^ ?[(（][^)]*[)）]$/.test(remark) ||
    PREPOSITION.test(`${remark} `);
  return isRemark
    ? { remark, word: sign ?? word ?? particle ?? "", end: end + whole.length }
    : undefined;
}

/** Unquoted words from `at` to the end of the sentence, if they are a passphrase or a seed phrase. */
export function passphraseAt(text: string, at: number, mention: Mention): Span | undefined {
  if (mention.strength !== "password" || (mention.ambiguous && !/mnemonic/i.test(mention.name))) {
    return undefined;
  }
  const phrase = matchAt(/[a-z]{1,15}(?: [a-z]{1,15}){2,23}(?=\.?[ \t]{0,8}$|\. )/my, text, at)
    ?.[0];
  if (!phrase || mention.foreign) return undefined;
  const words = phrase.split(" ");
  const least = /mnemonic|seed|recovery/i.test(mention.name)
    ? 12
    : /phrase/i.test(mention.name)
    ? 3
    : 4;
  return words.length >= least && isPassphrase(words)
    ? { start: at, end: at + phrase.length }
    : undefined;
}

const lineBefore = ({ before }: Mention): string => before.slice(before.lastIndexOf("\n") + 1);

/** Whether the sentence states the value, so that even a plain word at its end is the secret. */
function statesValue(text: string, mention: Mention, link: Link, value: Value): boolean {
  const before = lineBefore(mention);
  const after = text.slice(value.end, value.end + 12);
  const endsClause = value.quote !== "" ||
    /^(?:\.?[ \t]*(?:\r?\n|$)|[.,] \S| and |[。，、])/.test(after);
  // Conditions, errors and code say what a password is like, or where it comes from.
  const isNoStatement =
    /\b(?:forgot|reset|change|show|confirm) $|\b(?:if|when|whether|unless|because|since|sure|that|fail\w*|error|invalid|cannot|not|unable|wrong|let|va[rl]|const|private|public|readonly|pub)\b[^.]*$|[({][^)}]*$/i
      .test(before);
  if (!endsClause || isNoStatement) return false;
  if (/^[:：＝]$/.test(link.word)) return link.remark.split(" ").length <= 4;
  if (/^\d+$/.test(value.text)) return true;
  if (mention.foreign || mention.strength !== "password") return false;
  return link.word === "to"
    ? /\b(?:chang|(?:re)?set|updat)\w* (?:\S+ ){0,3}$/i.test(before)
    : /^is\b|set to$/.test(link.word);
}

/** In a shell, the words after `NAME=value` are a command. In an env file, they are the value. */
function isInEnvFile(text: string, { before }: Mention, { end }: Span): boolean {
  return /(?:^|\n)\w+=.*\n$/.test(before) || /^\r?\n\w+=/.test(text.slice(end, end + 80));
}

/** "The password for staging is X", "数据库密码是X", "Зайди с паролем X". */
export function findAfterName(text: string, mention: Mention): Span | undefined {
  const { name, strength, ambiguous, foreign, end } = mention;
  const isSpaced = text[end] === " ";
  const adjacent = foreign && !ambiguous &&
    (isSpaced || firstUnspaced(text.charAt(end - 1)) === 0) &&
    wordAt(text, end + Number(isSpaced));
  const link = linkAt(text, mention);
  const isQuoted = (value: Value): boolean =>
    strength === "password" && !ambiguous && /["'“„«「『]/.test(value.quote) &&
    value.text.length >= 4 && ![isStandIn, isEcho, isOrdinaryWord].some((test) => test(value.text));
  if (adjacent && link?.remark !== "" && (adjacent.quote || firstUnspaced(adjacent.text) < 0)) {
    if (fits(mention, adjacent.text) || isQuoted(adjacent) && !/\s/.test(adjacent.text)) {
      return adjacent;
    }
  }
  if (!link) return undefined;
  const phrase = /^(?:[:=]|is\b)/.test(link.word) && passphraseAt(text, link.end, mention);
  if (phrase && (link.word !== "=" || isInEnvFile(text, mention, phrase))) return phrase;
  // An assignment, or a key with a colon, has been judged as code or config already.
  if (!foreign && link.remark === "" && link.word === "=") return undefined;
  const value = wordAt(text, link.end);
  if (!value) return undefined;
  if (name === "PIN" && /^\d{4,8}$/.test(value.text)) return value;
  if (statesValue(text, mention, link, value)) {
    if (fitsAsWord(mention, value.text)) return value;
  }
  if (!foreign && link.remark === "" && link.word === ":") return undefined;
  return fits(mention, value.text) || (foreign && link.remark === "" && isQuoted(value))
    ? value
    : undefined;
}

/** "Use X as the password", "X is the API key", "用X作为密码". */
export function findBeforeName(text: string, mention: Mention): Span | undefined {
  linkBefore ??= new RegExp(
    `(?<=(["“«「][^\\n"“«「]{1,200}["”»」]|[^\\s${UNSPACED}${STOPS}]{4,200})` +
      `( (is|was|in as|(?:will|should) be|${AS}|${COPULAS}|[-–—](?: это)?) (?:(?:the|my|our|your|its|an?|das|de[rn]|mein|el|la|le|mi|mon|il|o) (?:[\\w'-]{1,20} ){0,3}?|[^\\0-\\x7f]{1,20} )??(?:API[ -])?| ?[(（](?:API )?| ?${UNSPACED_BEFORE}))`,
    "y",
  );
  const [, written, between = "", word] = matchAt(linkBefore, text, mention.start) ?? [];
  if (!written) return undefined;
  // In "the password manager" or "the key commit", the name only describes another noun.
  const next = text.slice(mention.end, mention.end + 12);
  if (
    /^[ -](?!(?:for|of|to|on|in|at|and|or|when|if|with|I|we|you|that|so|but|here|now|again|today|yesterday|instead|please|für|de|para|pour|do)\b)[a-z]/i
      .test(next)
  ) {
    return undefined;
  }
  if (/[(（]/.test(between) && !/^[)）]/.test(next)) return undefined;
  const start = mention.start - between.length - written.length;
  const value = wordAt(text, start);
  if (!value || value.end > start + written.length) return undefined;
  const isOffered = word === "as" &&
    /\b(?:use|using|enter|type|try|with) $/i.test(text.slice(Math.max(0, start - 7), start));
  const isStated = mention.strength === "password" &&
    (isOffered || (word === "is" && value.quote !== ""));
  return (isStated ? fitsAsWord : fits)(mention, value.text) ? value : undefined;
}

/**
 * A word near "password", however the sentence is built, if it mixes both cases with digits, and
 * has a symbol too or is long and random. Nothing else in a sentence looks like that.
 */
export function findNearName(text: string, mention: Mention): Span | undefined {
  if (mention.strength !== "password" || mention.ambiguous) return undefined;
  const from = mention.start - lineBefore(mention).length;
  const near = text.slice(from, mention.end) + matchAt(/.{0,80}/y, text, mention.end)?.[0];
  if (!/\d/.test(near)) return undefined;
  const words =
    /(?<![^\s"'`(\u2000-\uffff])[\w!@#$%^&*+\u00c0-\u052f-]{8,40}(?=[.,;]?[\s"'`)\u2000-\uffff]|[.,;]?$)/g;
  for (const { 0: word, index } of near.matchAll(words)) {
    const value = wordAt(text, from + index);
    const isSecret = isStrongPassword(word) ||
      (/^(?=.*[A-Z])(?=.*[a-z])(?=(?:\D*\d){3})[A-Za-z\d]+$/.test(word) && isRandom(word, 16));
    if (isSecret && value?.text === word && fits(mention, word)) return value;
  }
  return undefined;
}
