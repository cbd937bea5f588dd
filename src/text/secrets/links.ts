/** What stands between a name and its value in a sentence, in any language. */
import { AS, COPULAS, UNSPACED_BEFORE, UNSPACED_LINKS } from "./languages.ts";
import type { Mention } from "./mentions.ts";
import { STOPS, UNSPACED } from "./scripts.ts";
import { matchAt, type Span } from "./values.ts";

/** What starts a remark on a name, as in "the password for the staging database". */
const PREPOSITION =
  /^ (?:for|of|to|on|in|into|at|that|which|I|we|you|für|de|del|du|do|da|di|per|para|pour|van|voor|[^\0-\x7f]+) /;

const ENGLISH_LINK =
  "(?:is|was|(?:should|will|must|would) be|remains)(?: now| still| just| always)?|(?:(?:is|was|been) )?(?:re)?set to|to(?!(?: \\S{1,40}){1,4} is )";

export interface Link {
  /** The words between the name and the link. */
  remark: string;
  /** A colon, an equals sign, or a word such as "is". */
  word: string;
  end: number;
}

function patternAfter(): RegExp {
  const remark =
    `(?: (?:[^\\s.,;:!?=${STOPS}]|\\.(?=\\w)){1,40}){0,7}?|(?: \\(|（)[^\\n()（）]{1,30}[)）]`;
  const sign = "\\*{0,2} ?([:：=＝])(?:\\*\\*(?=\\s))?";
  const word = ` (${ENGLISH_LINK}|${COPULAS}|[-–—]|->|→)(?: это)?(?::|(?=\\s))`;
  const particle = ` ?(${UNSPACED_LINKS})[:：]?`;
  return new RegExp(
    `[\`*"'”」]{0,2}(${remark})(?:${sign}|${word}|${particle})[ \\t\\u3000]{0,8}`,
    "y",
  );
}

let after: RegExp | undefined;

/** What links a name to what follows it: `password| for the database is |X`. */
export function linkAfter(text: string, { end, foreign }: Mention): Link | undefined {
  const match = matchAt(after ??= patternAfter(), text, end);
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

function patternBefore(): RegExp {
  const value = `["“«「][^\\n"“«「]{1,200}["”»」]|[^\\s${UNSPACED}${STOPS}]{4,200}`;
  const word = `is|was|in as|(?:will|should) be|${AS}|${COPULAS}|[-–—](?: это)?`;
  const article = "the|my|our|your|its|an?|das|de[rn]|mein|el|la|le|mi|mon|il|o";
  const attributes = `(?:${article}) (?:[\\w'-]{1,20} ){0,3}?|[^\\0-\\x7f]{1,20} `;
  const link = ` (${word}) (?:${attributes})??(?:API[ -])?| ?[(（](?:API )?| ?${UNSPACED_BEFORE}`;
  return new RegExp(`(?<=(${value})(${link}))`, "y");
}

/** In "the password manager" or "the key commit", the name only describes another noun. */
const NOUN_FOLLOWS =
  /^[ -](?!(?:for|of|to|on|in|at|and|or|when|if|with|I|we|you|that|so|but|here|now|again|today|yesterday|instead|please|für|de|para|pour|do)\b)[a-z]/i;

let before: RegExp | undefined;

/** The place of a value that a word links to the name after it: `X| is the admin |password`. */
export function linkBefore(text: string, mention: Mention): (Span & { word?: string }) | undefined {
  const [, value, link = "", word] = matchAt(before ??= patternBefore(), text, mention.start) ?? [];
  const next = text.slice(mention.end, mention.end + 12);
  if (!value || NOUN_FOLLOWS.test(next) || (/[(（]/.test(link) && !/^[)）]/.test(next))) {
    return undefined;
  }
  const end = mention.start - link.length;
  return { start: end - value.length, end, word };
}
