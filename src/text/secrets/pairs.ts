/**
 * Decides whether the value that is paired with a secret's name in code or config is a real secret
 * (`password: fake1234`), or only code or talk about one (`password: string`).
 */
import type { Mention } from "./mentions.ts";
import { firstUnspaced } from "./scripts.ts";
import type { Tie } from "./separators.ts";
import {
  isRandom,
  isScrambled,
  isStandIn,
  isStrongPassword,
  looksSecret,
  type Value,
} from "./values.ts";
import {
  isCommonWord,
  isDescriptive,
  isEcho,
  isForeignLabel,
  isParsersTerm,
  isPlainSecret,
  isRandomLetters,
} from "./words.ts";

/** A secret's name together with the value next to it. */
export interface Pair extends Mention {
  tie: Tie;
  /** The text between the name and the value, such as `: ` or `=`. */
  sign: string;
  value: Value;
  /** The rest of the value's line. */
  after: string;
}

const isMarkdown = (quote: string): boolean => quote === "`" || quote === "**";

const isLoud = (name: string): boolean => name === name.toUpperCase();

/** Whether the name is strong enough that a value of plain letters counts as its secret. */
function takesPlainWord({ strength, ambiguous, value: { text, quote } }: Pair): boolean {
  // In a script without spaces, an unquoted value cannot be distinguished from a sentence.
  if (isEcho(text) || (quote === "" && firstUnspaced(text) >= 0)) return false;
  return strength === "password" ||
    (strength === "token" && (text.length >= 12 || (!ambiguous && isPlainSecret(text))));
}

/** Whether the pair is alone on its line, as in a config file. */
const isLine = ({ before, after }: Pair): boolean =>
  /(?:^|\n)[ \t]*(?:- |ENV |export )?(?:\*\*)?$/.test(before) && /^\s*(?:#.*)?$/.test(after);

/** Whether an unquoted word ends like an argument or a statement, and so may be a variable. */
const mayBeVariable = ({ value: { text }, after }: Pair): boolean =>
  /^(?:[,)]|;\s*$| ?\})/.test(after) && /^[\w$]+$/.test(text);

/**
 * Whether an unquoted value is an expression: `read()`, `env[name]`, `config.password`, `[a, b]`.
 */
function isExpression({ value: { text }, after }: Pair): boolean {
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
function isSecretAfterBlank(pair: Pair): boolean {
  const { name, strength, value: { text, quote }, before, after } = pair;
  if (/^--?\w/.test(text)) return false;
  // A name that a command sets, as in `aws configure set NAME X`, is treated like a flag.
  const isSet = /[_.-]|[a-z][A-Z]/.test(name) &&
    /\b(?:config(?:ure)?|(?:config|configure|env|variables?|dotenv)[ :]set|setx|setenv|set(?= -))(?: (?:--?[\w-]+|\/[mM]))* (?:\S*:|["'])?$/
      .test(before);
  if (name[0] === "-" || isSet) {
    const endsCommand = quote !== "" || /^(?:["'`]|\s*$| [-\\|&>])/.test(after);
    return looksSecret(text) || (takesPlainWord(pair) && endsCommand);
  }
  const isQuoted = /["']/.test(quote);
  if (strength !== "password" || /^(?:pass|secret|pwd?|psk|mnemonic)\d*$/i.test(name)) {
    const isSetting = /[_-]/.test(name) && (isQuoted || isLoud(name));
    return isSetting ? looksSecret(text) : isRandom(text, strength === "password" ? 8 : 12);
  }
  if (looksSecret(text)) return true;
  // A config directive, as in `requirepass swordfish`. The plain word "password", or a capitalised
  // word, more likely starts a sentence.
  const isDirective = !/^pass(?:wor[dt]|phrase)$|^g?passwd$/i.test(name) &&
    !/^[A-Z][a-z]+(?:-|$)/.test(name);
  const isNetrc = /\blogin\s+\S+\s+$/.test(before);
  return takesPlainWord(pair) &&
    (isQuoted || isNetrc || (isLine(pair) && isDirective));
}

/**
 * Judges a call's argument. `set("password", "fake1234")` has a secret, but `getPassword("db")` and
 * `["password", "email"]` do not.
 */
function isSecretArgument(pair: Pair): boolean {
  const { name, value: { text }, before } = pair;
  if (/(?:^|\.)(?:get|read|load|fetch|require|find|has)[^.]*$/i.test(name)) return false;
  const isSetting = /[({]\s*\\?["']$/.test(before) &&
    (isLoud(name) || /(?:set|put|define)\w*\(.$/i.test(before));
  return looksSecret(text) ||
    (takesPlainWord(pair) && (isSetting || /(?:set|with|\.)pass/i.test(name)));
}

/** Judges a quoted value or the text of an XML element: `password = "swordfish"`. */
function isSecretString({ name, strength, ambiguous, value: { text, quote } }: Pair): boolean {
  const isPassword = strength === "password";
  // A string with spaces is either a passphrase or a message about a password.
  if (/\s/.test(text)) {
    return isPassword && !isMarkdown(quote) && !/password|secret/i.test(text) &&
      !/^pass$/i.test(name) &&
      !isForeignLabel(text) && !/^not? /i.test(text);
  }
  if (looksSecret(text)) return true;
  if (isForeignLabel(text) || (isMarkdown(quote) && isDescriptive(text))) return false;
  if (isEcho(text)) return isPassword && !name.toLowerCase().endsWith(text.toLowerCase());
  return isPassword || (strength === "token" && text.length >= (ambiguous ? 12 : 8));
}

/** Judges an unquoted `PASSWORD=swordfish`, as in a shell, an env file or a connection string. */
function isSecretAssigned(pair: Pair): boolean {
  const { name, strength, value: { text }, before } = pair;
  if (mayBeVariable(pair) && /(?:\(|,\s)\s*$/.test(before)) {
    return isScrambled(text) || (looksSecret(text) && !/[a-z]{3}$|_/i.test(text));
  }
  if (looksSecret(text)) return true;
  // A line of a program's help text: `--password=FILE    reads…`.
  if (name[0] === "-" && isLoud(text) && pair.after.startsWith("  ")) return false;
  if (strength === "password") return isLoud(name) || !isEcho(text);
  if (strength !== "token" || /^\d{1,9}$/.test(text)) return false;
  return isLoud(name) ? text.length >= 6 : takesPlainWord(pair);
}

/**
 * Judges an unquoted `password: fake1234` or `password = fake1234`. This form is as common in code
 * and prose as in config, so a plain word counts only if the pair is alone on its line.
 */
function isSecretWord(pair: Pair): boolean {
  const { name, value: { text }, before } = pair;
  // Go's test runner prints `--- PASS: TestName`.
  if (name === "PASS" && before.endsWith("--- ")) return false;
  if (/^pass$/i.test(name) && !isLine(pair) && !/user|login/i.test(before)) {
    return isRandom(text, 8);
  }
  if (!pair.ambiguous && isRandomLetters(text)) return true;
  if (mayBeVariable(pair)) return looksSecret(text) && (isScrambled(text) || /\d$/.test(text));
  if (looksSecret(text)) return true;
  const isType = !isLoud(name) && /^[A-Z]?[a-z]+(?:[A-Z][a-z]+)+$/.test(text);
  const isAttribute = /^(?:self|this)\./.test(name);
  return isLine(pair) && takesPlainWord(pair) && !isType && !isAttribute &&
    (isLoud(name) || !isDescriptive(text));
}

/** Whether an ambiguous name has its everyday meaning: "all checks pass:", "unexpected token". */
function isEverydayUse({ name, strength, ambiguous, tie, sign, before, value }: Pair): boolean {
  if (!ambiguous || isLoud(name) || name[0] === "-") return false;
  if (isParsersTerm(before)) return true;
  if (tie !== "sign" || !/^\** ?:(?!=)[^=]*$/.test(sign)) return false;
  if (strength === "password" && /(?:user|login).*$/i.test(before)) return false;
  const isInSentence = /[a-z\d] $/i.test(before);
  if (/^pass$/i.test(name) && isInSentence) {
    return !/\b(?:my|wi-?fi|db|admin|root|ssh|sudo|smtp|ftp|vpn) $/i.test(before);
  }
  const isWord = isMarkdown(value.quote) || (isInSentence && strength !== "password");
  return isWord && !looksSecret(value.text);
}

/**
 * Judges the value of a weak name such as `key`. Only a value too random for an identifier counts:
 * `key: f4k3t0k3n9x8y7z6`.
 */
function isKey({ name, tie, value: { text } }: Pair): boolean {
  if (tie === "blank" && name[0] !== "-") return false;
  if (!/^[\w+/=.-]{12,}$/.test(text)) return /key$/i.test(name) && isStrongPassword(text);
  const isVariable = /^[A-Z\d_]+_KEY$/.test(name) && /^[A-Za-z\d]+$/.test(text);
  return isVariable ? looksSecret(text) : text.length >= 16 && isScrambled(text);
}

/** Whether a pair's value is a secret. Rules out common non-secrets, then judges by the syntax. */
export function isSecret(pair: Pair): boolean {
  const { name, strength, tie, value: { text, quote } } = pair;
  if (isStandIn(text) || isCommonWord(text)) return false;
  // The path of a key file.
  if (/key|cred/i.test(name) && /^(?:[a-z_.-]{2,20}\/)+[a-z_.-]+\d{0,5}$/.test(text)) return false;
  const isBare = quote === "" && tie !== "markup";
  if (isBare && isExpression(pair)) return false;
  // The docstring of a Python function whose last parameter is the name.
  if (/^\):\r?\n/.test(pair.sign)) return false;
  if (strength !== "password" && /^[A-Z]+(?:_[A-Z]+)+$/.test(text)) return false;
  // A design token's colour, or a version number.
  const isPassword = strength === "password" && !pair.ambiguous;
  if (!isPassword && /^#[\da-f]{6}$|^\d+(?:\.\d+)+$/i.test(text)) return false;
  if (strength === "key") return isKey(pair);
  if (isEverydayUse(pair)) return isRandom(text, strength === "password" ? 8 : 16);
  if (tie === "blank") return isSecretAfterBlank(pair);
  if (tie === "argument") return isSecretArgument(pair);
  if (!isBare) return isSecretString(pair);
  return tie === "tight" ? isSecretAssigned(pair) : isSecretWord(pair);
}
