/** Whether the value beside a secret's name is the secret, or only code or talk about it. */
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

export interface Pair extends Mention {
  tie: Tie;
  /** The text that ties the value to the name. */
  sign: string;
  value: Value;
  /** The rest of the value's line. */
  after: string;
}

const isMarkdown = (quote: string): boolean => quote === "`" || quote === "**";

const isLoud = (name: string): boolean => name === name.toUpperCase();

/** Whether the name is strong enough for a value of plain letters. */
function takesPlainWord({ strength, ambiguous, value: { text, quote } }: Pair): boolean {
  // Without spaces to count words by, an unquoted value cannot be told from a sentence.
  if (isEcho(text) || (quote === "" && firstUnspaced(text) >= 0)) return false;
  return strength === "password" ||
    (strength === "token" && (text.length >= 12 || (!ambiguous && isPlainSecret(text))));
}

/** Whether the pair has its line to itself, as in a config file. */
const isLine = ({ before, after }: Pair): boolean =>
  /(?:^|\n)[ \t]*(?:- |ENV |export )?(?:\*\*)?$/.test(before) && /^\s*(?:#.*)?$/.test(after);

/** Whether a bare word ends as an argument or a statement does, and so may be a variable. */
const mayBeVariable = ({ value: { text }, after }: Pair): boolean =>
  /^(?:[,)]|;\s*$| ?\})/.test(after) && /^[\w$]+$/.test(text);

/** Whether a word without quotes is an expression: a call, an index, a member or a list. */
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

/** `--password X`, SQL, netrc, a Dockerfile, a server's config, or a sentence. */
function isSecretAfterBlank(pair: Pair): boolean {
  const { name, strength, value: { text, quote }, before, after } = pair;
  if (/^--?\w/.test(text)) return false;
  // A name that a command sets, as in `aws configure set NAME X`, is as good as a flag.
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
  // As in `requirepass X`. A plain "password" or a capital letter starts a sentence.
  const isDirective = !/^pass(?:wor[dt]|phrase)$|^g?passwd$/i.test(name) &&
    !/^[A-Z][a-z]+(?:-|$)/.test(name);
  const isNetrc = /\blogin\s+\S+\s+$/.test(before);
  return takesPlainWord(pair) &&
    (isQuoted || isNetrc || (isLine(pair) && isDirective));
}

/** `set("password", "X")`, but neither `getenv("A")` nor `["a", "b"]`. */
function isSecretArgument(pair: Pair): boolean {
  const { name, value: { text }, before } = pair;
  if (/(?:^|\.)(?:get|read|load|fetch|require|find|has)[^.]*$/i.test(name)) return false;
  const isSetting = /[({]\s*\\?["']$/.test(before) &&
    (isLoud(name) || /(?:set|put|define)\w*\(.$/i.test(before));
  return looksSecret(text) ||
    (takesPlainWord(pair) && (isSetting || /(?:set|with|\.)pass/i.test(name)));
}

function isSecretString({ name, strength, ambiguous, value: { text, quote } }: Pair): boolean {
  const isPassword = strength === "password";
  // With blanks it is a passphrase, or a message about one.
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

/** `NAME=X`, as in a shell, an env file or a connection string. */
function isSecretAssigned(pair: Pair): boolean {
  const { name, strength, value: { text }, before } = pair;
  if (mayBeVariable(pair) && /(?:\(|,\s)\s*$/.test(before)) {
    return isScrambled(text) || (looksSecret(text) && !/[a-z]{3}$|_/i.test(text));
  }
  if (looksSecret(text)) return true;
  // A line of a program's help: `--password=FILE    reads…`.
  if (name[0] === "-" && isLoud(text) && pair.after.startsWith("  ")) return false;
  if (strength === "password") return isLoud(name) || !isEcho(text);
  if (strength !== "token" || /^\d{1,9}$/.test(text)) return false;
  return isLoud(name) ? text.length >= 6 : takesPlainWord(pair);
}

/** `name: X` or `name = X`, which is as often code or prose as it is config. */
function isSecretWord(pair: Pair): boolean {
  const { name, value: { text }, before } = pair;
  // A test runner's verdict.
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

/** Beside a mere `key`, only what nobody would choose as a name. */
function isKey({ name, tie, value: { text } }: Pair): boolean {
  if (tie === "blank" && name[0] !== "-") return false;
  if (!/^[\w+/=.-]{12,}$/.test(text)) return /key$/i.test(name) && isStrongPassword(text);
  const isVariable = /^[A-Z\d_]+_KEY$/.test(name) && /^[A-Za-z\d]+$/.test(text);
  return isVariable ? looksSecret(text) : text.length >= 16 && isScrambled(text);
}

export function isSecret(pair: Pair): boolean {
  const { name, strength, tie, value: { text, quote } } = pair;
  if (isStandIn(text) || isCommonWord(text)) return false;
  // The place of a key file.
  if (/key|cred/i.test(name) && /^(?:[a-z_.-]{2,20}\/)+[a-z_.-]+\d{0,5}$/.test(text)) return false;
  const isBare = quote === "" && tie !== "markup";
  if (isBare && isExpression(pair)) return false;
  // The docstring of a function whose last parameter is the name.
  if (/^\):\r?\n/.test(pair.sign)) return false;
  if (strength !== "password" && /^[A-Z]+(?:_[A-Z]+)+$/.test(text)) return false;
  // A colour of a design token, or a version.
  const isPassword = strength === "password" && !pair.ambiguous;
  if (!isPassword && /^#[\da-f]{6}$|^\d+(?:\.\d+)+$/i.test(text)) return false;
  if (strength === "key") return isKey(pair);
  if (isEverydayUse(pair)) return isRandom(text, strength === "password" ? 8 : 16);
  if (tie === "blank") return isSecretAfterBlank(pair);
  if (tie === "argument") return isSecretArgument(pair);
  if (!isBare) return isSecretString(pair);
  return tie === "tight" ? isSecretAssigned(pair) : isSecretWord(pair);
}
