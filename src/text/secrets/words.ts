/**
 * Distinguishes a password made only of letters from an ordinary word of the surrounding text or
 * code.
 */
import { ASCII_FOREIGN_NAMES, nonAsciiNamesPattern } from "./languages.ts";
import { asciiShape, indexOfUnspacedLetter, isAscii } from "./writing_systems.ts";

/**
 * Whether a value is a word that often follows a secret's name: a type, a setting or a small word.
 */
export const isCommonWord = (value: string): boolean =>
  /^(?:str|string|text|bytes|int|number|bool|boolean|any|object|unknown|required|optional|value|input|data|empty|missing|hidden|unset|set|default|prompt|option|flag|argument|parameter|switch|field|instead|when|with|from|and|or|is|to|in|on|for|if|as|the|an?|not|none|ok|pass|fail|same|await|new|\d{1,3})[?!]?$/i
    .test(value);

/** Words that describe a secret, or that appear beside its name in code and tables. */
const DESCRIPTIVE_WORDS =
  `above absent active again already always ambiguous arbitrary attached automatic
basic bcrypt below blank bogus break broken char chosen cleartext complete complex confidential
config constant continue correct corrupt critical current custom description different done dummy
dynamic easy elsewhere email enough environment error essential everywhere example explicit external
failure fake faster final fine forgotten fresh frozen garbage given global gone good guaranteed
healthy here identical implicit important inactive incomplete incorrect insecure insufficient
integer internal invalid irrelevant keychain known later legacy length local login long lost
lowercase mandatory manual mismatch name necessary nonsense nowhere numeric obscure obsolete obvious
offline okay online opaque options output overkill overview overwritten permanent persistent
placeholder plain plaintext present private public random ready return right role safe scrypt secure
sensitive sent settings short shown simple smaller somewhere stale static status stolen strong
success sufficient suspect taken temporary there timeout trivial type unavailable unclear unique
unnecessary unsafe uppercase user username valid varchar variable vault weak whatever written wrong
yours`;

let descriptiveWords: Set<string> | undefined;

/** Whether a word describes a secret: "incorrect", "mandatory", "rotated". */
export function isDescriptive(word: string): boolean {
  descriptiveWords ??= new Set(DESCRIPTIVE_WORDS.split(/\s/));
  return descriptiveWords.has(word.toLowerCase()) || /^[a-z]{2,11}[^e]ed$/i.test(word) ||
    /^(?:обязат|невер|пуст|отсутств|скрыт|измен[её]н|ob[lr]igat|erforderlich|falsch|incorre[ct]|requ[ei][rs]|opcional|facultati)/i
      .test(word);
}

/**
 * Whether a word is probably part of an English sentence, judged by the lists and by its suffix.
 */
export const isOrdinaryWord = (word: string): boolean =>
  isCommonWord(word) || isDescriptive(word) ||
  /^[a-z]{2,11}(?:ing|ly|[ai]ble|[ts]ion|ive|ous|less|ful|al|ic|[ae]nt|ate|[ao]ry|ness|ity|est|(?:ng|rt|ak|pl|f|w|i)er)s?$/i
    .test(word);

let asciiNamesPattern: RegExp | undefined;

/** Whether a value is a translated label or message, such as "Mot de passe" or "请输入密码". */
export function isForeignLabel(value: string): boolean {
  if (/\d/.test(value)) return false;
  const offsets = [
    value.search(asciiNamesPattern ??= new RegExp(`(?:${ASCII_FOREIGN_NAMES})(?![a-z])`, "i")),
    isAscii(value) ? -1 : value.search(nonAsciiNamesPattern()),
  ];
  // Inside a longer word, as in `МойПароль`, the name is part of a password.
  return offsets.some((at) =>
    at === 0 ||
    (at > 0 && (/[ _.-]/.test(value.charAt(at - 1)) || indexOfUnspacedLetter(value) >= 0))
  );
}

/**
 * Matches a word that names a secret: `password`, `dbpass`, `apikey`, `keychain`, `creds`. The
 * short stems need a known start or end, because `compass`, `monkey` and `sacred` are only words.
 */
const SECRET_NOUN = new RegExp(
  "pass(?:word|wd|phrase|code|key)|pwd|secret|token|credential|" +
    "^(?:access|admin|api|app|auth|by|client|db|enc|encryption|get|gpg|host|licen[cs]e|master|my|" +
    "new|old|priv|private|pub|public|root|session|sign|signing|ssh|store|user)?(?:pass|key|cred)" +
    "(?:s|es|ed|ing|chain|file|hash|id|name|pair|path|ring|store|vault|word)?$",
  "i",
);

/**
 * Whether a value only names the secret again: a variable (`dbPassword`), a label, or the key that
 * the secret is stored under. A run-together phrase like `mysecretpassword` is a real password.
 */
export function isSecretLabel(value: string): boolean {
  if (!/^[a-z _.:!-]{1,80}$/i.test(asciiShape(value))) return false;
  if (isForeignLabel(value)) return true;
  const isRunTogether = /^[a-z]{11,}$|^(?:[A-Z][a-z]+){3,}$/.test(value) &&
    /^(?:my|super|top|very|strong|secure|secret(?!key|name))/i.test(value);
  const words = value.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/);
  return !isRunTogether && words.some((word) => SECRET_NOUN.test(word));
}

/**
 * Whether a value of only letters is too long or too unpronounceable to be a word: `xkqzvbtrwp`.
 */
export function isRandomLetters(value: string): boolean {
  if (!/^(?:[a-z]{10,}|[A-Z]{10,})$/.test(value) || isSecretLabel(value)) return false;
  return /[^aeiouy]{6}/i.test(value) || (value.length >= 18 && !isOrdinaryWord(value));
}

/**
 * Whether a value without digits could be a password: an unusual word (`swordfish`), or three or
 * more words joined by hyphens (`purple-otter-dishwasher`).
 */
export function isPlainWordSecret(value: string, minLength = 6): boolean {
  const word = value.replace(/[!?]$/, "");
  if (word.length < minLength || indexOfUnspacedLetter(word) >= 0 || isSecretLabel(word)) {
    return false;
  }
  const parts = word.split("-");
  const isVariable = /^[a-z]+[A-Z][a-z]+$/.test(word);
  return /^[a-z-]+$/i.test(asciiShape(word)) && parts.length !== 2 && !isVariable &&
    (parts.length > 1 ? isPassphrase(parts) : !isOrdinaryWord(word));
}

/** Whether words are an arbitrary list, without the function words that would make a sentence. */
export function isPassphrase(words: string[]): boolean {
  // The word list for seed phrases includes "about" and "all", so long phrases use a shorter test.
  const functionWord = words.length >= 12
    ? /^(?:the|an?|is|are|to|of|and|in|it|for|not)$/
    : /^(?:..?|the|and|for|not|com|con|para|pour|und|der|les|are|was|you|your|our|its|has|have|with|from|that|this|than|then|when|must|should|will|can|may|any|all|via|per|see|use|ask|too|but|one|only|never|none|same|what|still|just|very|also|least|char(?:acter)?s|letters|words|digits|pass\w*)$/;
  return !words.some((word) => functionWord.test(word)) &&
    (words.length >= 12 || words.filter(isOrdinaryWord).length * 3 <= words.length &&
        !/(?:ed|ly|[^s]s)$/.test(words[0] ?? ""));
}

/**
 * Whether the text before "token" or "key" is from a parser's message, as in "unexpected token".
 */
export const isParserMessage = (before: string): boolean =>
  /\b(?:(?:un)?expected|invalid|unknown|unrecogni[sz]ed|illegal|bad|stray|missing|near|at|next|last|current|error|offending|got|found|duplicate) $/i
    .test(before);
