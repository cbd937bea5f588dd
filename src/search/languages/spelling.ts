/** The spellings by which words of other languages are compared, and stored in the index. */

const PLAIN_LETTERS: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
};

/** Returns a lower-case word without diacritics: `ação` gives `acao`. */
export function foldWord(word: string): string {
  if (/^[a-z]*$/.test(word)) return word;
  return word.normalize("NFD").replace(/[\u0300-\u036f]/g, "").normalize("NFC")
    .replace(/[ßæœøłđı]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

/** Also folds the letter pairs that stand for umlauts: `prüfen` and `pruefen` give `prufen`. */
export function foldUmlauts(word: string): string {
  return foldWord(word).replace(/([aou])e/g, "$1");
}

/** Drops the Arabic article, and a particle that is joined to the article: بالتدقيق gives تدقيق. */
export const withoutArticle = (word: string): string =>
  word.replace(/^(?:[وفبك]?ال|لل)(?=...)/, "");

/** Returns the spelling in which the forms of a word start alike. */
export const baseSpelling = (word: string): string => foldUmlauts(withoutArticle(word));

/** Splits a word at hyphens and apostrophes, in lower case: `L'usine` gives `l` and `usine`. */
export function partsOf(word: string): string[] {
  if (/^[A-Za-z]+$/.test(word)) return [word.toLowerCase()];
  return word.normalize("NFC").replaceAll("İ", "i").toLowerCase().split(/[-'’]/);
}

const LETTERS = "[A-Za-z\\xc0-\\xd6\\xd8-\\xf6\\xf8-\\u0588\\u05d0-\\u05ea\\u0620-\\u06d3" +
  "\\u0900-\\u0963\\u0980-\\u0dff\\u1000-\\u103f\\u1e00-\\u1fff]{1,40}";
const PROSE_WORD = new RegExp(
  `(?<=(?:^|\\s)[(["'“„«¿¡*]{0,3})${LETTERS}(?:[-'’]${LETTERS}){0,4}` +
    `(?=[)\\]"'”“»*,.;:!?…،؛؟۔।։]{0,5}(?:\\s|$))`,
  "g",
);

/** Whether a word has a capital after its first letter, as `OS` and `retryCount` do. */
const isIdentifier = (word: string): boolean => /[^-'’][A-Z]/.test(word);

/** Returns the words of a text's prose. Paths, flags and identifiers are left out. */
export function proseWords(text: string): string[] {
  return text.match(PROSE_WORD)?.filter((word) => !isIdentifier(word)).flatMap(partsOf) ?? [];
}

/** Returns a text without the prose words that `isUnwanted` picks. */
export function withoutProseWords(text: string, isUnwanted: (word: string) => boolean): string {
  return text.replace(PROSE_WORD, (word) => {
    if (isIdentifier(word)) return word;
    // A compound such as `e-mail` stays whole, but `l'usine` and `peux-tu` do not.
    return word.split(/['’]/).filter((part) => !partsOf(part).every(isUnwanted)).join("'");
  });
}
