/**
 * Finds the link between a secret's name and its value in a sentence, in any language. A link is a
 * word or sign such as "is", "was set to" or a colon.
 */
import {
  UNSPACED_LINKS,
  UNSPACED_LINKS_BEFORE_NAME,
  WORDS_FOR_AS,
  WORDS_FOR_IS,
} from "./languages.ts";
import type { Mention } from "./mentions.ts";
import { NON_ASCII_PUNCTUATION, UNSPACED_LETTERS } from "./writing_systems.ts";
import { matchAt, type TextSpan } from "./values.ts";

/**
 * Matches the first word of a qualifier, such as the "for" of "the password for the staging
 * database".
 */
const PREPOSITION =
  /^ (?:for|of|to|on|in|into|at|that|which|I|we|you|für|de|del|du|do|da|di|per|para|pour|van|voor|[^\0-\x7f]+) /;

/** Matches "is", "is now", "should be", "was reset to", and "to" unless an "is" follows soon. */
const ENGLISH_LINK =
  "(?:is|was|(?:should|will|must|would) be|remains)(?: now| still| just| always)?|(?:(?:is|was|been) )?(?:re)?set to|to(?!(?: \\S{1,40}){1,4} is )";

export interface Link {
  /** The words between the name and the link, such as " for the database". May be empty. */
  qualifier: string;
  /** A colon, an equals sign, or a word such as "is". */
  word: string;
  /** The offset after the link, where the value would start. */
  end: number;
}

/**
 * Builds the pattern for a link after a name. Its groups are the qualifier, and then the link as a
 * sign, as a word, or as a particle of a language without spaces.
 */
function buildLinkAfterPattern(): RegExp {
  const qualifier =
    `(?: (?:[^\\s.,;:!?=${NON_ASCII_PUNCTUATION}]|\\.(?=\\w)){1,40}){0,7}?|(?: \\(|（)[^\\n()（）]{1,30}[)）]`;
  const sign = "\\*{0,2} ?([:：=＝])(?:\\*\\*(?=\\s))?";
  const word = ` (${ENGLISH_LINK}|${WORDS_FOR_IS}|[-–—]|->|→)(?: это)?(?::|(?=\\s))`;
  const particle = ` ?(${UNSPACED_LINKS})[:：]?`;
  return new RegExp(
    `[\`*"'”」]{0,2}(${qualifier})(?:${sign}|${word}|${particle})[ \\t\\u3000]{0,8}`,
    "y",
  );
}

let linkAfterPattern: RegExp | undefined;

/** Returns the link after a name: " for the database is " in "password for the database is X". */
export function linkAfter(text: string, { end, isForeign }: Mention): Link | undefined {
  const match = matchAt(linkAfterPattern ??= buildLinkAfterPattern(), text, end);
  if (!match) return undefined;
  const [whole, qualifier = "", sign, word, particle] = match;
  // A colon without a space after it is part of an address or a time.
  if (qualifier && whole.endsWith(":") && /[!-~]/.test(text[end + whole.length] ?? "")) {
    return undefined;
  }
  const isQualifier = isForeign || /^$|^ ?[(（][^)]*[)）]$/.test(qualifier) ||
    PREPOSITION.test(`${qualifier} `);
  return isQualifier
    ? { qualifier, word: sign ?? word ?? particle ?? "", end: end + whole.length }
    : undefined;
}

/** Builds a look-behind pattern whose groups are the value, the whole link, and the link's word. */
function buildLinkBeforePattern(): RegExp {
  const value =
    `["“«「][^\\n"“«「]{1,200}["”»」]|[^\\s${UNSPACED_LETTERS}${NON_ASCII_PUNCTUATION}]{4,200}`;
  const word = `is|was|in as|(?:will|should) be|${WORDS_FOR_AS}|${WORDS_FOR_IS}|[-–—](?: это)?`;
  const article = "the|my|our|your|its|an?|das|de[rn]|mein|el|la|le|mi|mon|il|o";
  const adjectives = `(?:${article}) (?:[\\w'-]{1,20} ){0,3}?|[^\\0-\\x7f]{1,20} `;
  const link =
    ` (${word}) (?:${adjectives})??(?:API[ -])?| ?[(（](?:API )?| ?${UNSPACED_LINKS_BEFORE_NAME}`;
  return new RegExp(`(?<=(${value})(${link}))`, "y");
}

/** Matches a noun after the name. In "the password manager", the name only describes that noun. */
const NOUN_FOLLOWS =
  /^[ -](?!(?:for|of|to|on|in|at|and|or|when|if|with|I|we|you|that|so|but|here|now|again|today|yesterday|instead|please|für|de|para|pour|do)\b)[a-z]/i;

let linkBeforePattern: RegExp | undefined;

/**
 * Returns the span of a value that comes before its name, and the linking word. In "X is the admin
 * password", the span is that of X and the word is "is".
 */
export function linkedValueBefore(
  text: string,
  mention: Mention,
): (TextSpan & { word?: string }) | undefined {
  const [, value, link = "", word] =
    matchAt(linkBeforePattern ??= buildLinkBeforePattern(), text, mention.start) ?? [];
  const next = text.slice(mention.end, mention.end + 12);
  if (!value || NOUN_FOLLOWS.test(next) || (/[(（]/.test(link) && !/^[)）]/.test(next))) {
    return undefined;
  }
  const end = mention.start - link.length;
  return { start: end - value.length, end, word };
}
