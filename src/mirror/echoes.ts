/**
 * Recognises an echo: a fact that a host's model wrote down because carryover had told it a record.
 *
 * An echo is not stored, so a wrong match would lose a fact, and the test is strict. A text repeats
 * another if each of its sentences is a sentence of the other with at most a few words left out.
 * For example, "The user prefers pnpm, not npm" repeats "Use pnpm, not npm. It is faster." The
 * texts "Use npm, not pnpm" and "Never use pnpm" do not, and neither does a text with a new word.
 */
import { significantWords } from "../text/wording.ts";
import { KINDS, type MemoryRecord } from "../vault/records/record.ts";

/** Words with which a model reports what it was told. They add nothing to the statement. */
const FRAMING = new Set(
  `user user's prefer want ask say said use using that to should must note remember memory carryover
  project repo repository according`.split(/\s+/),
);
/** Words that reverse or limit a statement, and so may not be left out. */
const QUALIFIER =
  /^(?:no|not|never|avoid|without|instead|unless|except|only|if|when|until|before|after|\w+n't)$/;
/** The attribution at the end of a brief's line, such as `[trap-slow-tests, 2h ago, person]`. */
const ATTRIBUTION = new RegExp(
  String.raw`\[(?:global-|parent-)*(?:${KINDS.join("|")})-[^\]\n]{1,400}\]`,
  "g",
);
const SENTENCE_END = /(?<=[.!?:])\s+|(?<=[。！？])/;
/** The share of a sentence's words that a repetition must keep. */
const MIN_KEPT_SHARE = 0.6;
/** A longer text is never taken for an echo, which bounds the work. */
const MAX_COMPARED_CHARACTERS = 8000;
/** A shorter body says too little to be compared without its title. */
const MIN_SELF_CONTAINED_WORDS = 6;

export type Statement = Pick<MemoryRecord, "title" | "body">;
/** A text as the words of each sentence. */
export type Sentences = string[][];

/** Returns the words by which texts are compared, in order, without a final "s". */
function comparedWords(text: string): string[] {
  return significantWords(text)
    .map((word) => QUALIFIER.test(word) ? word : word.replace(/(?<=\p{Ll}{3})s$/u, ""))
    .filter((word) => !FRAMING.has(word) && /[\p{L}\p{N}]/u.test(word));
}

/**
 * Splits a text into sentences. The items under a line such as "Never do these:" each get that
 * line's qualifiers.
 */
export function sentencesOf(text: string): Sentences {
  if (text.length > MAX_COMPARED_CHARACTERS) return [];
  let inherited: string[] = [];
  return text.replace(ATTRIBUTION, "").replaceAll("**", "").split("\n").flatMap((line) => {
    const sentences = line.split(SENTENCE_END).map(comparedWords).filter(({ length }) =>
      length > 0
    );
    if (/^\s*(?:[-*+]|\d+[.)])\s/.test(line)) {
      return sentences.map((words) => [...inherited, ...words]);
    }
    if (line.trim()) {
      inherited = /:\s*$/.test(line) ? sentences.flat().filter((word) => QUALIFIER.test(word)) : [];
    }
    return sentences;
  });
}

function repeatsSentence(words: string[], original: string[]): boolean {
  let matched = 0;
  for (const word of original) {
    if (word === words[matched]) matched++;
    else if (QUALIFIER.test(word)) return false;
  }
  return matched === words.length && matched >= MIN_KEPT_SHARE * original.length;
}

/** Whether `text` says nothing that `original` does not. */
export function repeats(text: Sentences, original: Sentences): boolean {
  return text.length > 0 &&
    text.every((words) => original.some((sentence) => repeatsSentence(words, sentence)));
}

export const wholeText = ({ title, body }: Statement): string =>
  body.startsWith(title) ? body : `${title}\n${body}`;

/** Whether at least half of the words of two texts are the same. */
export function areAlike(first: string, second: string): boolean {
  const [a, b] = [new Set(comparedWords(first)), new Set(comparedWords(second))];
  const shared = [...a].filter((word) => b.has(word)).length;
  return 2 * shared >= a.size + b.size - shared;
}

const splitRecords = new WeakMap<Statement, Sentences>();

/**
 * Makes a test of whether a fact is an echo of a record. A title usually sums up the body in other
 * words, and is ignored. Beside a short body, the title says what the body is about, so half of the
 * title's words must be in the record.
 */
export function echoTest(fact: Statement): (record: Statement) => boolean {
  const sentences = sentencesOf(fact.body || fact.title);
  const subject = sentences.flat().length < MIN_SELF_CONTAINED_WORDS
    ? comparedWords(fact.title)
    : [];
  return (record) => {
    const original = splitRecords.get(record) ?? sentencesOf(wholeText(record));
    splitRecords.set(record, original);
    const words = new Set(original.flat());
    return repeats(sentences, original) &&
      2 * subject.filter((word) => words.has(word)).length >= subject.length;
  };
}

/** Whether a fact says all that a record's body says. */
export function isContainedIn(record: Statement, fact: Statement): boolean {
  return repeats(sentencesOf(record.body || record.title), sentencesOf(wholeText(fact)));
}
