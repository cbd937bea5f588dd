/**
 * Decides whether the value that is paired with a secret's name in code or config is a real secret
 * (`password: fake1234`), or only code or talk about one (`password: string`).
 */
import type { Mention } from "./mentions.ts";
import { indexOfUnspacedLetter } from "./writing_systems.ts";
import type { SeparatorKind } from "./separators.ts";
import {
  isPlaceholder,
  isRandom,
  isScrambled,
  isStrongPassword,
  looksSecret,
  type Value,
} from "./values.ts";
import {
  isCommonWord,
  isDescriptive,
  isForeignLabel,
  isParserMessage,
  isPlainWordSecret,
  isRandomLetters,
  isSecretLabel,
} from "./words.ts";

/** A secret's name together with the value next to it. */
export interface NameValuePair extends Mention {
  separatorKind: SeparatorKind;
  /** The text between the name and the value, such as `: ` or `=`. */
  separator: string;
  value: Value;
  /** The rest of the value's line. */
  after: string;
}

const isMarkdownQuote = (quote: string): boolean => quote === "`" || quote === "**";

const isUpperCase = (name: string): boolean => name === name.toUpperCase();

/** Whether the name is strong enough that a value of plain letters counts as its secret. */
function acceptsPlainWord(
  { strength, isAmbiguous, value: { text, quote } }: NameValuePair,
): boolean {
  // In a script without spaces, an unquoted value cannot be distinguished from a sentence.
  if (isSecretLabel(text) || (quote === "" && indexOfUnspacedLetter(text) >= 0)) return false;
  return strength === "password" ||
    (strength === "token" && (text.length >= 12 || (!isAmbiguous && isPlainWordSecret(text))));
}

/** Whether the pair is alone on its line, as in a config file. */
const isAloneOnLine = ({ before, after }: NameValuePair): boolean =>
  /(?:^|\n)[ \t]*(?:- |ENV |export )?(?:\*\*)?$/.test(before) && /^\s*(?:#.*)?$/.test(after);

/** Whether an unquoted word ends like an argument or a statement, and so may be a variable. */
const mayBeVariable = ({ value: { text }, after }: NameValuePair): boolean =>
  /^(?:[,)]|;\s*$| ?\})/.test(after) && /^[\w$]+$/.test(text);

/**
 * Whether an unquoted value is an expression: `read()`, `env[name]`, `config.password`, `[a, b]`.
 */
function isExpression({ value: { text }, after }: NameValuePair): boolean {
  const [, head = "", rest = ""] = /^([&*!@:$]{0,2}[A-Za-z_][\w.?:>!-]*)?([^]*)/.exec(text) ?? [];
  if (isScrambled((head || rest.slice(0, 12)).replace(/[a-z]{3,}\d+/gi, ""))) return false;
  if (/^[([<{]/.test(rest)) {
    const isClosed = /[)\]>}]/.test(rest + after) || /^[([{]$/.test(rest.slice(-1));
    return isClosed && !/[)\]}][\w!@#$%]/.test(rest);
  }
  const member = /^[&*!@:$]{0,2}[A-Za-z_]+\d{0,2}(?:(?:[?!]?\.|::|->)[A-Za-z_]+\d{0,3})+!?$/;
  return rest === "" && (member.test(head) || /^[&*!:][A-Za-z_]+$/.test(head));
}

/**
 * Judges a pair that only whitespace separates: `--password fake1234`, SQL's `PASSWORD 'fake1234'`,
 * a netrc file, a Dockerfile, a server's config, or a sentence.
 */
function isSecretAfterSpace(pair: NameValuePair): boolean {
  const { name, strength, value: { text, quote }, before, after } = pair;
  if (/^--?\w/.test(text)) return false;
  // A name that a command sets, as in `aws configure set NAME X`, is treated like a flag.
  const isSetByCommand = /[_.-]|[a-z][A-Z]/.test(name) &&
    /\b(?:config(?:ure)?|(?:config|configure|env|variables?|dotenv)[ :]set|setx|setenv|set(?= -))(?: (?:--?[\w-]+|\/[mM]))* (?:\S*:|["'])?$/
      .test(before);
  if (name[0] === "-" || isSetByCommand) {
    const endsCommand = quote !== "" || /^(?:["'`]|\s*$| [-\\|&>])/.test(after);
    return looksSecret(text) || (acceptsPlainWord(pair) && endsCommand);
  }
  const isQuoted = /["']/.test(quote);
  if (strength !== "password" || /^(?:pass|secret|pwd?|psk|mnemonic)\d*$/i.test(name)) {
    const isSetting = /[_-]/.test(name) && (isQuoted || isUpperCase(name));
    return isSetting ? looksSecret(text) : isRandom(text, strength === "password" ? 8 : 12);
  }
  if (looksSecret(text)) return true;
  // A config directive, as in `requirepass swordfish`. The plain word "password", or a capitalised
  // word, more likely starts a sentence.
  const isDirective = !/^pass(?:wor[dt]|phrase)$|^g?passwd$/i.test(name) &&
    !/^[A-Z][a-z]+(?:-|$)/.test(name);
  const isNetrc = /\blogin\s+\S+\s+$/.test(before);
  return acceptsPlainWord(pair) &&
    (isQuoted || isNetrc || (isAloneOnLine(pair) && isDirective));
}

/**
 * Judges a call's argument. `set("password", "fake1234")` has a secret, but `getPassword("db")` and
 * `["password", "email"]` do not.
 */
function isSecretArgument(pair: NameValuePair): boolean {
  const { name, value: { text }, before } = pair;
  if (/(?:^|\.)(?:get|read|load|fetch|require|find|has)[^.]*$/i.test(name)) return false;
  const isSetting = /[({]\s*\\?["']$/.test(before) &&
    (isUpperCase(name) || /(?:set|put|define)\w*\(.$/i.test(before));
  return looksSecret(text) ||
    (acceptsPlainWord(pair) && (isSetting || /(?:set|with|\.)pass/i.test(name)));
}

/** Judges a quoted value or the text of an XML element: `password = "swordfish"`. */
function isSecretString(
  { name, strength, isAmbiguous, value: { text, quote } }: NameValuePair,
): boolean {
  const isPassword = strength === "password";
  // A string with spaces is either a passphrase or a message about a password.
  if (/\s/.test(text)) {
    return isPassword && !isMarkdownQuote(quote) && !/password|secret/i.test(text) &&
      !/^pass$/i.test(name) &&
      !isForeignLabel(text) && !/^not? /i.test(text);
  }
  if (looksSecret(text)) return true;
  if (isForeignLabel(text) || (isMarkdownQuote(quote) && isDescriptive(text))) return false;
  if (isSecretLabel(text)) return isPassword && !name.toLowerCase().endsWith(text.toLowerCase());
  return isPassword || (strength === "token" && text.length >= (isAmbiguous ? 12 : 8));
}

/** Judges an unquoted `PASSWORD=swordfish`, as in a shell, an env file or a connection string. */
function isSecretInAssignment(pair: NameValuePair): boolean {
  const { name, strength, value: { text }, before } = pair;
  if (mayBeVariable(pair) && /(?:\(|,\s)\s*$/.test(before)) {
    return isScrambled(text) || (looksSecret(text) && !/[a-z]{3}$|_/i.test(text));
  }
  if (looksSecret(text)) return true;
  // A line of a program's help text: `--password=FILE    reads…`.
  if (name[0] === "-" && isUpperCase(text) && pair.after.startsWith("  ")) return false;
  if (strength === "password") return isUpperCase(name) || !isSecretLabel(text);
  if (strength !== "token" || /^\d{1,9}$/.test(text)) return false;
  return isUpperCase(name) ? text.length >= 6 : acceptsPlainWord(pair);
}

/**
 * Judges an unquoted `password: fake1234` or `password = fake1234`. This form is as common in code
 * and prose as in config, so a plain word counts only if the pair is alone on its line.
 */
function isSecretAfterSign(pair: NameValuePair): boolean {
  const { name, value: { text }, before } = pair;
  // Go's test runner prints `--- PASS: TestName`.
  if (name === "PASS" && before.endsWith("--- ")) return false;
  if (/^pass$/i.test(name) && !isAloneOnLine(pair) && !/user|login/i.test(before)) {
    return isRandom(text, 8);
  }
  if (!pair.isAmbiguous && isRandomLetters(text)) return true;
  if (mayBeVariable(pair)) return looksSecret(text) && (isScrambled(text) || /\d$/.test(text));
  if (looksSecret(text)) return true;
  const isType = !isUpperCase(name) && /^[A-Z]?[a-z]+(?:[A-Z][a-z]+)+$/.test(text);
  const isAttribute = /^(?:self|this)\./.test(name);
  return isAloneOnLine(pair) && acceptsPlainWord(pair) && !isType && !isAttribute &&
    (isUpperCase(name) || !isDescriptive(text));
}

/** Whether an ambiguous name has its everyday meaning: "all checks pass:", "unexpected token". */
function isEverydayUse(
  { name, strength, isAmbiguous, separatorKind, separator, before, value }: NameValuePair,
): boolean {
  if (!isAmbiguous || isUpperCase(name) || name[0] === "-") return false;
  if (isParserMessage(before)) return true;
  if (separatorKind !== "sign" || !/^\** ?:(?!=)[^=]*$/.test(separator)) return false;
  if (strength === "password" && /(?:user|login).*$/i.test(before)) return false;
  const isInSentence = /[a-z\d] $/i.test(before);
  if (/^pass$/i.test(name) && isInSentence) {
    return !/\b(?:my|wi-?fi|db|admin|root|ssh|sudo|smtp|ftp|vpn) $/i.test(before);
  }
  const isWord = isMarkdownQuote(value.quote) || (isInSentence && strength !== "password");
  return isWord && !looksSecret(value.text);
}

/**
 * Judges the value of a weak name such as `key`. Only a value too random for an identifier counts:
 * `key: f4k3t0k3n9x8y7z6`.
 */
function isRandomKey({ name, separatorKind, value: { text } }: NameValuePair): boolean {
  if (separatorKind === "blank" && name[0] !== "-") return false;
  if (!/^[\w+/=.-]{12,}$/.test(text)) return /key$/i.test(name) && isStrongPassword(text);
  const isVariable = /^[A-Z\d_]+_KEY$/.test(name) && /^[A-Za-z\d]+$/.test(text);
  return isVariable ? looksSecret(text) : text.length >= 16 && isScrambled(text);
}

/** Whether a pair's value is a secret. Rules out common non-secrets, then judges by the syntax. */
export function isSecretPair(pair: NameValuePair): boolean {
  const { name, strength, separatorKind, value: { text, quote } } = pair;
  if (isPlaceholder(text) || isCommonWord(text)) return false;
  // The path of a key file.
  if (/key|cred/i.test(name) && /^(?:[a-z_.-]{2,20}\/)+[a-z_.-]+\d{0,5}$/.test(text)) return false;
  const isUnquoted = quote === "" && separatorKind !== "markup";
  if (isUnquoted && isExpression(pair)) return false;
  // The docstring of a Python function whose last parameter is the name.
  if (/^\):\r?\n/.test(pair.separator)) return false;
  if (strength !== "password" && /^[A-Z]+(?:_[A-Z]+)+$/.test(text)) return false;
  // A design token's colour, or a version number.
  const isPassword = strength === "password" && !pair.isAmbiguous;
  if (!isPassword && /^#[\da-f]{6}$|^\d+(?:\.\d+)+$/i.test(text)) return false;
  if (strength === "key") return isRandomKey(pair);
  if (isEverydayUse(pair)) return isRandom(text, strength === "password" ? 8 : 16);
  if (separatorKind === "blank") return isSecretAfterSpace(pair);
  if (separatorKind === "argument") return isSecretArgument(pair);
  if (!isUnquoted) return isSecretString(pair);
  return separatorKind === "tight" ? isSecretInAssignment(pair) : isSecretAfterSign(pair);
}
