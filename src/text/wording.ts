/** A record's text as its telling words, in order. Two texts with one wording say the same. */
import { checksum } from "../system/hash.ts";

/** English words that no statement depends on. Prepositions and negations are not among them. */
const FILLER = new Set(["a", "an", "the", "please", "always", "is", "are"]);
const FILLER_PHRASE = /\bin (?:this|our) (?:repo|repository|project|codebase)\b/gi;
/** Only so many words are kept as text. The rest of a longer record counts through its hash. */
const MOST_WORDS = 60;
const LONGEST_WORD = 40;

const OPENING_MARKS = /^["'`“‘(]{1,8}/;
const CLOSING_MARKS = /(?<=[^\s./])["'`”’).,;:!。！]{1,8}$/;

/** Case counts in anything but an ordinary word: `-f` is not `-F`, and "plan A" is not "plan". */
function normalise(typed: string, isFirst: boolean): string {
  const word = typed.replace(OPENING_MARKS, "").replace(CLOSING_MARKS, "").replaceAll("’", "'");
  const isOrdinary = /^\p{Lu}[\p{Ll}'-]+$/u.test(word) || (isFirst && word === "A");
  return word.length > LONGEST_WORD ? checksum(word) : isOrdinary ? word.toLowerCase() : word;
}

function tellingWords(text: string): string[] {
  const words = (text.normalize("NFC").replace(FILLER_PHRASE, "").match(/\S+/g) ?? [])
    .map((typed, index) => normalise(typed, index === 0));
  // "Not always" is not "not", and a final "a" is a name.
  const isFiller = (word: string, index: number): boolean =>
    FILLER.has(word) && index < words.length - 1 && !/^not$|n't$/.test(words[index - 1] ?? "");
  return words.filter((word, index) => word !== "" && !isFiller(word, index));
}

/** "Always squash the migrations." and "squash migrations" both give `squash migrations`. */
export function wordingOf(title: string, body: string): string {
  const [heading, text] = [tellingWords(title), tellingWords(body)];
  // A record that was saved as one text has that text's first sentence as its title.
  const words = heading.every((word, index) => word === text[index]) ? text : [...heading, ...text];
  const rest = words.splice(MOST_WORDS);
  return [...words, ...rest.length > 0 ? [checksum(rest.join(" "))] : []].join(" ");
}
