/**
 * Decides whether a value could be the secret that a name refers to. It is used for prose and
 * tables, where no assignment syntax connects the name and the value.
 */
import type { Mention } from "./mentions.ts";
import { asciiShape } from "./writing_systems.ts";
import { isPlaceholder, isRandom, isScrambled, isStrongPassword, looksSecret } from "./values.ts";
import { isParserMessage, isPlainWordSecret, isRandomLetters } from "./words.ts";

/**
 * Whether a value is words joined by punctuation: `shop-tls-2024`, `user_id2`, `scripts/reset2`.
 */
const isIdentifier = (value: string): boolean =>
  /^[@._]?[A-Za-z]+(?:\d{1,5}[a-z]{0,3})?(?:[_./:@+-]{1,2}(?:[A-Za-z]+(?:\d{1,5}[a-z]{0,3})?|\d{1,4}[a-z]?)){1,20}$/
    .test(value);

/**
 * Whether a value is a call, an index, a tag, an assignment, a flag, a constant, a path or an
 * e-mail address.
 */
const isCode = (value: string): boolean =>
  /^[\w.$:>-]*[([{<](?:.*[)\]}>]|[^\d]*|\d*)$|^[\w.-]+=[^=]|^--?[a-z]|^[A-Z\d]*(?:_[A-Z\d]+)+$|::|(?:Public|Private)Key|^[\w.-]+@[a-z-]+\.[a-z.]+$/
    .test(value) || (/[/.]/.test(value) && isIdentifier(value));

/**
 * Whether a value looks like the kind of secret that the mention names. A weak or ambiguous name
 * needs a more random value: "password" accepts `fake1234`, but a bare "key" needs a value like
 * `f4k3t0k3n9x8y7z6`.
 */
export function isPlausibleSecret(
  { name, strength, isAmbiguous, isForeign, before }: Mention,
  value: string,
): boolean {
  if (/\s/.test(value) || isCode(value) || isPlaceholder(value)) return false;
  const isColour = /^#[\da-f]{6}$/i.test(value);
  if (isColour && strength !== "password") return false;
  if (isStrongPassword(value)) return true;
  if (isIdentifier(value) && (isAmbiguous || strength !== "password")) return false;
  if (strength === "key") {
    // The fingerprint of a public key, or the UUID of a row.
    const isId = /^(?:0x)?[\dA-F]+$|^[\da-f]{8}(?:-[\da-f]{4}){3}-/.test(value);
    return /^(?=.*\d)[\w+/=.-]{16,}$/.test(value) && isScrambled(value) && !isId;
  }
  // Long words of other languages look like random letters, so that test is for English only.
  if (!isAmbiguous) return looksSecret(value) || (!isForeign && isRandomLetters(value));
  if (isParserMessage(before)) return isRandom(value, 16);
  if (isRandom(value, strength === "password" ? 8 : 12)) return true;
  // Accept a value that is weaker than random, such as `hunter2222`, but not a commit hash or a
  // value beside "pass", which may be a test result.
  const shape = asciiShape(value);
  const isMixed = /\d.*\d/.test(shape) || /[A-Z].*[a-z]|[a-z].*[A-Z]/.test(shape);
  return isMixed && value.length >= 8 && looksSecret(value) && !/^#?[\da-f]+$/i.test(value) &&
    !/^pass$/i.test(name);
}

/**
 * Like `isPlausibleSecret`, but also accepts a plain word such as `swordfish`, or a password of six
 * or more digits. It is for text that clearly states the value.
 */
export function isPlausibleSecretOrWord(
  mention: Mention,
  value: string,
  minLength?: number,
): boolean {
  if (isPlausibleSecret(mention, value)) return true;
  if (mention.isAmbiguous || isPlaceholder(value)) return false;
  return isPlainWordSecret(value, minLength) ||
    (mention.strength === "password" && /^\d{6,}$/.test(value));
}
