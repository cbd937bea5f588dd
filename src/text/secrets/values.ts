/**
 * Helpers for all the redaction rules: reading the value at an offset, and testing how much a value
 * looks like a secret.
 */
import { isQuantity } from "./languages.ts";
import {
  asciiShape,
  indexOfUnspacedLetter,
  isAscii,
  NON_ASCII_PUNCTUATION,
} from "./writing_systems.ts";

/** Reports that the text from `start` to `end` is a secret. The user is shown `description`. */
export type ReportSecret = (start: number, end: number, description: string) => void;

/** A range of offsets in a text. `end` is exclusive. */
export interface TextSpan {
  start: number;
  end: number;
}

/** A possible secret. Its span and `text` exclude the quotes. */
export interface Value extends TextSpan {
  text: string;
  /** The opening quote, or an empty string if the value is unquoted. */
  quote: string;
}

/** Runs a sticky pattern at an offset. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/**
 * Reports the last capture group of each match, if `accepts` returns true for it. The pattern must
 * end with that group.
 */
export function reportMatches(
  text: string,
  pattern: RegExp,
  description: string,
  report: ReportSecret,
  accepts: (value: string) => boolean = (value) => !isPlaceholder(value),
): void {
  for (const match of text.matchAll(pattern)) {
    const value = match.at(-1) ?? "";
    const end = match.index + match[0].length;
    if (accepts(value)) report(end - value.length, end, description);
  }
}

/**
 * Reads the value at an offset: a string in the quotes of any programming or natural language, bold
 * Markdown, or else a word without its trailing punctuation.
 */
export function readValueAt(text: string, at: number): Value | undefined {
  // A string literal, perhaps with a prefix, triple quotes or escaped quotes: `b"x"`, `"""x"""`.
  const string = matchAt(
    /([bfru@NL$]?)("""|'''|\\{0,3}["'`])(?:(?<="""|''')([^]{1,4096}?)(?=\2)|((?:(?!\2)(?:\\.|[^\n\\])){0,32768}))/y,
    text,
    at,
  );
  if (string) {
    const [, prefix = "", quote = "", tripleQuoted, singleLine = ""] = string;
    const start = at + prefix.length + quote.length;
    const inside = tripleQuoted ?? singleLine;
    // A quote before a space or a bracket opens nothing: it closes the string that holds the name.
    return !tripleQuoted && /^(?:$|[\s,;)\]}])/.test(inside)
      ? undefined
      : { text: inside, start, end: start + inside.length, quote };
  }
  // Typographic quotes: “x”, «x», 「x」.
  const [, openingQuote, inside] =
    matchAt(/([“‘„«「『] ?)([^\n“”‘’»」』]{0,512}[^\s“”‘’»」』])/y, text, at) ?? [];
  if (openingQuote && inside) {
    const start = at + openingQuote.length;
    return { text: inside, start, end: start + inside.length, quote: openingQuote };
  }
  const bold = text[at] === "*" && matchAt(/\*\*([^\s*`]{1,512})\*\*/y, text, at)?.[1];
  if (bold) return { text: bold, start: at + 2, end: at + 2 + bold.length, quote: "**" };
  // Perl, Ruby, Elixir and Lua also quote with brackets: `q(x)`, `%q{x}`, `~s(x)`, `[[x]]`.
  const [, opening, bracketed] = matchAt(
    /(qq?[({]|%[qQ][({]|~[sS]\(|\[\[(?=[^\s\]]+\]\]))([^\s)}\]]{1,512})[)}\]](?![\w)])/y,
    text,
    at,
  ) ??
    [];
  if (opening && bracketed) {
    const start = at + opening.length;
    return { text: bracketed, start, end: start + bracketed.length, quote: "'" };
  }
  // An unquoted word. It ends before the next `;name=`, `&&`, escape, closing tag or closing quote.
  const word = matchAt(
    /(?:(?![;&,] ?[\w .-]{1,40}=|&&|\\[nrt"']|<\/|["'`](?!\w))\S){1,32768}/y,
    text,
    at,
  )?.[0] ?? "";
  let length = isAscii(word) ? word.length : `${word}。`.search(`[${NON_ASCII_PUNCTUATION}]`);
  while (length > 0 && ",;.:)]}\\！".includes(word[length - 1] ?? "")) length--;
  return length
    ? { text: word.slice(0, length), start: at, end: at + length, quote: "" }
    : undefined;
}

/**
 * Cuts off the words that follow a value in a language without spaces: `Madeup#41x帮我连一下` becomes
 * `Madeup#41x`, and `ひみつ2024です` becomes `ひみつ2024`. Returns undefined for a quantity, or for such
 * letters alone, which are part of the sentence.
 */
export function withoutTrailingWords(value: Value): Value | undefined {
  if (value.quote || indexOfUnspacedLetter(value.text) < 0) return value;
  const text = /^[^!-~０-ｚ]{0,24}[!-~０-ｚ]+/.exec(value.text)?.[0];
  if (
    !text || (/^[^!-~]*[\d.-]+$/.test(text) && isQuantity(value.text.slice(0, text.length + 1)))
  ) {
    return undefined;
  }
  return { ...value, text, end: value.start + text.length };
}

/**
 * Only this many characters of a value are judged. Without a limit, each name inside a long word
 * would rescan the whole word.
 */
export const MAX_JUDGED_LENGTH = 160;

/** Reads a value in prose, up to `MAX_JUDGED_LENGTH` characters. */
export function wordAt(text: string, at: number): Value | undefined {
  const maxLength = indexOfUnspacedLetter(text.charAt(at)) === 0 ? 48 : MAX_JUDGED_LENGTH;
  const value = readValueAt(text.slice(0, at + maxLength), at);
  return value && withoutTrailingWords(value);
}

/** Extends a value that `wordAt` may have truncated to its real end. */
export function extendToWholeValue<T extends TextSpan>(text: string, value: T): T {
  if (value.end - value.start < MAX_JUDGED_LENGTH - 8) return value;
  const rest = matchAt(/[^\s"'`\u3000-\u9fff]*/y, text, value.end)?.[0] ?? "";
  return { ...value, end: value.end + rest.length };
}

/**
 * Whether letters, digits and cases alternate more often than in an identifier, as in `f4k3t0k3n`.
 */
export function isScrambled(text: string): boolean {
  const value = asciiShape(text);
  const letterDigitChanges = value.match(/[a-z](?=\d)|\d(?=[a-z])/gi)?.length ?? 0;
  const caseChanges = value.match(/[a-z][A-Z]/g)?.length ?? 0;
  return letterDigitChanges > 2 ||
    (letterDigitChanges + caseChanges > 2 && (letterDigitChanges + caseChanges) * 5 > value.length);
}

/**
 * Matches `$NAME`, `${name}`, `$(command)`, `%NAME%`, `%s`, `{{ name }}`, and references like
 * `vault:…`.
 */
const VARIABLE =
  /^(?:\$(?:[{(]|env:|(?:[A-Z_][A-Z\d_]*|[a-z_]+\d?|[A-Z]?[a-z]{2,}(?:[A-Z][a-z]{2,})*|\d)(?![\w!@#%^&*]))|[#%]?\{[{\s"]|%(?:\w+%|[sv]$|\()|(?:arn|env|file|vault|ref|secret):)/;
/** Matches `<your password>`, `{name}` and `<<EOF`. */
const BRACKETED = /^(?:<<(?:[-<"']|[A-Z]+$|$)|<[\w -]+(?:>|$)|[#%]?\{[\w.]*(?:[[(}]|$))/;
/** Matches `~/keys`, `/etc/app`, `https://…`, a Markdown link, and file names like `server.pem`. */
const PATH_OR_URL =
  /^(?:(?:~|\.\.?|[A-Z]:)[\\/]|\/(?:[a-z.][a-z\d._-]*|Users|Library|Volumes)(?:\/|$)|[a-z]+:\/\/)|\]\((?:https?:|[.#/])|\w\.(?:pem|key|p12|pfx|jks|crt|pub|json|ya?ml|toml|txt|env|md|[jt]sx?|py|go|rs|sh)(?::\d+)?$/;
/** Matches `xxxx`, `***`, `your-key-here`, `null` and `[redacted]`. */
const PLACEHOLDER =
  /^(?:[\W_]+|x+|my[ _-][a-z _-]*(?:here|key|token)|your[a-z _-]*|redacted|true|false|null|none|nil|undefined|yes|no|on|off)$|^\[redacted|\.\.\.|…|\*\*\*|xxxx/i;
/** Matches a cloud resource (`projects/shop/…`), or a regular expression's class (`[a-z]`). */
const RESOURCE_OR_REGEX = /^projects\/[\w-]+\/|\[\^?(?:a-z|A-Z|\\[wdW])/;
/** "Your password" in other languages. */
const FOREIGN_PLACEHOLDER =
  /^(?:ваш|тво[йя]|[你您]的|あなたの|(?:tu|su|votre|dein|ihr|seu|sua)[ _-])(?=.{0,12}(?:парол|ключ|токен|密|令牌|パス|キー|トークン|contra|cl[aé]|pass|senha|token|chave))\D*$/i;
/** Matches the name of an environment variable, such as `DB_PASSWORD`. */
const NAME_OF_VARIABLE = /^(?:[A-Z\d]+_){0,9}(?:PASS(?:WORD)?|SECRET|TOKEN|KEY)(?:_[A-Z]+)*$/;

/** Whether a value only stands in for a secret: a variable, a placeholder, a path or a URL. */
export function isPlaceholder(text: string): boolean {
  if (FOREIGN_PLACEHOLDER.test(text)) return true;
  const value = asciiShape(text);
  return [VARIABLE, PATH_OR_URL, PLACEHOLDER, RESOURCE_OR_REGEX, NAME_OF_VARIABLE].some((kind) =>
    kind.test(value)
  ) ||
    (BRACKETED.test(value) && !isScrambled(value));
}

/**
 * Whether a value looks like a secret even in a sentence. It needs at least six characters, and
 * letters with digits (`fake1234`), a symbol inside a word, or scrambled case. Dates, versions and
 * technical terms such as `sha256` do not count.
 */
export function looksSecret(text: string): boolean {
  if (indexOfUnspacedLetter(text) >= 0) {
    // Letters of a script without spaces may be words of the sentence, so judge only the ASCII
    // part. The exception is a value that ends in a number which is not a quantity: `ひみつ2024`.
    const ascii = /[!-~]+/.exec(text)?.[0] ?? "";
    if (!/^\d{2,}/.test(ascii) || isQuantity(text) || !text.endsWith(ascii)) {
      return looksSecret(ascii);
    }
  }
  const value = asciiShape(text);
  if (value.length < 6 || /\s/.test(value) || isPlaceholder(value)) return false;
  if (/^\d{4}-\d\d-\d\d|^u?int\d+array$/i.test(value)) return false;
  // Sizes, versions, and the names of algorithms and types.
  const isTechnicalTerm =
    /^(?:v?\d[\d.,:/_-]*[a-z%]{0,5}$|\d+-[a-z]+$|1password$|base64url|(?:sha|aes|[hre]s|rsa|ed|x|utf|base|u?int|bytes|oauth|pbkdf|argon|secp|scram-sha|md|ipv|fido|socksv|pkcs)[#-]?\d+(?![a-z]{3}|\d))/i
      .test(value);
  if (isTechnicalTerm && !(value.length >= 8 && isScrambled(value.replace(/^[a-z]{2,}/i, "")))) {
    return false;
  }
  return (/\d/.test(value) && /[a-z]/i.test(value)) || /\w[!@#$%^&*+]+\w/.test(value) ||
    isScrambled(value);
}

/**
 * Whether a value has upper and lower case, a digit and a symbol, as password policies require:
 * `Fake#41x`. References (`Issue#41`, `Pkg@1.2`), format strings and pointer types do not count.
 */
export function isStrongPassword(text: string): boolean {
  const value = asciiShape(text);
  return /^(?=.*[A-Z])(?=.*[a-z])(?=.*\d)(?=.*[!@#$%^&*]).{8,40}$/.test(value) &&
    !/#\d+$|@v?\d+\.|::|%0|%[\d.]*[sdf]\b|^\w+\*$/.test(value) && looksSecret(text);
}

/** A stricter test than `looksSecret`, for the value of a name that is also an everyday word. */
export function isRandom(value: string, minLength: number): boolean {
  return isStrongPassword(value) || value.length >= minLength && looksSecret(value) &&
      isScrambled(value.replace(/[a-z]{5,}/g, "a")) && !/^[\da-f]{7,12}$/.test(value);
}
