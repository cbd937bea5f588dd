/**
 * Finds values that are passed to a command that stores or reads a secret, as arguments or on
 * stdin.
 */
import { strengthOfName } from "./name_strength.ts";
import {
  isPlaceholder,
  looksSecret,
  matchAt,
  readValueAt,
  type ReportSecret,
  type Value,
} from "./values.ts";
import { isCommonWord, isOrdinaryWord } from "./words.ts";

/** Commands that store a secret: `gh secret set`, `kubectl create secret`, `vault kv put`… */
const SECRET_STORE_COMMANDS =
  /\bsecrets?(?:manager)?[ :](?:set|put|add|create|update|import|versions add)(?:-[\w-]{1,20})?\b|\bcreate secret|\bkv (?:put|patch)|\bSet-(?:AzKeyVault)?Secret|\bencrypt_string|\btravis encrypt|\bchamber write/;

/**
 * Commands that store any setting, such as `config set`. The value is a secret only if an argument
 * marks it as one.
 */
const SETTING_COMMANDS =
  /\bput-parameter|\benv[: ](?:set|add|create)|\bconfig set|\bvariables? set/;

/**
 * Commands that read a password from standard input: `docker login --password-stdin`, `sudo -S`.
 */
const STDIN_SECRET_COMMANDS =
  /(?:pass\w{0,6}|token|secret|key)-stdin|(?:^|[\s|]|bin\/)(?:ch|smb|ht)?passwd(?:\s|$)|sudo -\w{0,3}S|--with-token|--passphrase-fd|\b(?:kinit|cryptsetup|(?:go)?pass insert|secret-tool store|keyring set)\b/;

/** Flags whose argument is the value to store. */
const VALUE_FLAG =
  /^(?:-b|--(?:body|value|data|text|plaintext|payload|(?:secret-)?(?:string|binary)(?:-value)?)|-Secret(?:Value)?)$/;

/** Names of settings that are often stored with secrets but are not secret, such as `DB_HOST`. */
const PUBLIC_NAME = /(?:user(?:name)?|login|email|host|port|region|env|level|mode|name)$/i;

/** One argument. For `NAME=value` and `--flag=value`, `name` is the part before the `=`. */
interface Argument extends Value {
  name?: string;
}

/** Parses the arguments from `start` to the end of the command. Also returns that end offset. */
function argumentsAt(text: string, start: number): { args: Argument[]; end: number } {
  // The groups are the whitespace, a quote around the whole argument, a `NAME=` prefix, and the
  // value.
  const argumentPattern =
    /((?:[ \t]|\\\r?\n){1,80})(["']?)((?:--from-literal=["']?)?[\w.:-]{1,99}=|-b(?=["']))?("(?:\\.|[^"\\]){0,4096}"|'[^']{0,4096}'|[^\s"'`;|&<>]{1,4096})/y;
  const args: Argument[] = [];
  let end = start;
  for (let match; args.length < 100 && (match = matchAt(argumentPattern, text, end));) {
    const [, gap = "", openingQuote = "", prefix = "", word = ""] = match;
    if (word[0] === "#") break;
    const from = end + gap.length + openingQuote.length + prefix.length;
    const outerQuote = openingQuote || /["']/.exec(prefix)?.[0];
    const quote = outerQuote ?? /^["']/.exec(word)?.[0] ?? "";
    const at = from + Number(!outerQuote && quote !== "");
    const closing = outerQuote ? text.slice(at, at + 4096).indexOf(outerQuote) : -1;
    const content = closing >= 0
      ? text.slice(at, at + closing)
      : outerQuote || !quote
      ? word.replace(/[.,]$/, "")
      : word.slice(1, -1);
    const name = prefix.replace(/^--from-literal=["']?(?=.)|=$/g, "") || undefined;
    args.push({ name, text: content, start: at, end: at + content.length, quote });
    end = at + content.length + quote.length;
  }
  return { args, end };
}

const isSecretName = (word: string): boolean =>
  /^[\w./:-]+$/.test(word) && word[0] !== "-" && strengthOfName(word) !== undefined;

const hasSecretFlag = (words: string[]): boolean =>
  words.some((word) => /^(?:--(?:secret|masked|sensitive)|SecureString)$/.test(word));

/**
 * Returns the arguments that are values to store: after a flag (`--body fake1234`), in a pair
 * (`DB_URL=fake1234`), or by position (`secrets set DB_URL fake1234`).
 */
function valuesAmong(args: Argument[], command: string): Argument[] {
  const values: Argument[] = [];
  const positional: Argument[] = [];
  for (const [index, argument] of args.entries()) {
    const previous = args[index - 1];
    const flag = previous && !previous.name && previous.text[0] === "-" ? previous.text : "";
    const { name, text } = argument;
    const belongsToFlag = flag !== "" &&
      !/^--(?:secret|from-literal|force|stage|path|masked)$/.test(flag);
    if (VALUE_FLAG.test(name ?? "") || VALUE_FLAG.test(flag)) values.push(argument);
    else if (name) {
      const isPair = name[0] !== "-" && (!belongsToFlag || name === name.toUpperCase());
      if (isPair && !PUBLIC_NAME.test(name)) values.push(argument);
    } else if (text[0] !== "-" && !belongsToFlag) positional.push(argument);
  }
  // Prose mentions these commands too: "create secret with type=opaque".
  if (positional[0] === args[0] && isCommonWord(args[0]?.text ?? "") && args[1]?.text[0] !== "-") {
    return [];
  }
  if (values.length > 0) return values;
  // A positional value counts only if the command has exactly the expected number of positional
  // arguments. The value is then the last of them.
  const expectedCount = /encrypt/.test(command)
    ? 1
    : /chamber/.test(command)
    ? 3
    : /\bset$/i.test(command)
    ? 2
    : 0;
  const [first, value] = [positional[0], positional[expectedCount - 1]];
  if (!first || !value || positional.length !== expectedCount) return [];
  const isKnownProgram = /doppler|infisical|user-|sst|pulumi|netlify|chamber|glab/.test(command);
  const isName = isKnownProgram || /^[A-Z][A-Z\d_]+$/.test(first.text);
  const isValue = value.quote !== "" || looksSecret(value.text) ||
    (isName && !isOrdinaryWord(value.text));
  return isValue && (expectedCount === 1 || isName && !PUBLIC_NAME.test(first.text)) ? [value] : [];
}

/**
 * Whether an argument is the value itself, and not a placeholder or an `@file` reference. JSON
 * counts as a value, although it starts with a brace as a template does.
 */
const isLiteral = (value: string): boolean =>
  value.length >= 3 && !isCommonWord(value) && !/^@[\w./-]+$/.test(value) &&
  (!isPlaceholder(value) || /^\{\s?\\?"/.test(value));

let commandPattern: RegExp | undefined;

/** Finds secrets in arguments: `gh secret set DEPLOY --body fake1234`. */
function findInArguments(text: string, report: ReportSecret): void {
  commandPattern ??= new RegExp(
    `(?:${SECRET_STORE_COMMANDS.source}|(${SETTING_COMMANDS.source}))(?=[ \\t])`,
    "g",
  );
  for (let match; (match = commandPattern.exec(text));) {
    const { args, end } = argumentsAt(text, commandPattern.lastIndex);
    const command = text.slice(Math.max(0, match.index - 12), commandPattern.lastIndex);
    commandPattern.lastIndex = end;
    const words = args.map(({ text }) => text);
    const isSecret = !match[1] || hasSecretFlag(words);
    // The rules for named secrets find `config set NAME value`, but not a value after a flag.
    const isNamedSecretAfterFlag = words.some(isSecretName) &&
      words.some((word) => VALUE_FLAG.test(word));
    for (const value of isSecret || isNamedSecretAfterFlag ? valuesAmong(args, command) : []) {
      if (isLiteral(value.text)) report(value.start, value.end, "a value given to a secret store");
    }
  }
}

/** Whether a command treats its standard input as a secret. */
function readsSecretFromStdin(line: string): boolean {
  // Drop quoted text with spaces: a title or a message may only mention such a command.
  const command = line.replace(
    /"[^"]*"|'[^']*'/g,
    (quoted) => quoted.includes(" ") ? "" : quoted.slice(1, -1),
  );
  if (STDIN_SECRET_COMMANDS.test(command) || SECRET_STORE_COMMANDS.test(command)) return true;
  const words = command.split(/\s+/);
  return SETTING_COMMANDS.test(command) && (hasSecretFlag(words) || words.some(isSecretName));
}

/**
 * Reports each line of a command's input, apart from a leading `NAME=`, or `user:` for `chpasswd`.
 */
function reportInput(input: Omit<Value, "quote">, command: string, report: ReportSecret): void {
  const linePrefix = command.includes("chpasswd")
    ? /^[\w.-]{1,32}:/
    : /^[A-Z][A-Z\d_]{0,63}=(?=[^=])/;
  if (isPlaceholder(input.text.replace(linePrefix, ""))) return;
  for (const { 0: line, index } of input.text.matchAll(/(?<=^|\n|\\n)(?:(?!\\n).)+/g)) {
    const value = line.replace(linePrefix, "");
    const end = input.start + index + line.length;
    if (isLiteral(value)) report(end - value.length, end, "a secret given on standard input");
  }
}

/** Finds secrets that are piped in: `echo fake1234 | docker login --password-stdin`. */
function findInPipes(text: string, report: ReportSecret): void {
  const pipes =
    /\b(?:echo|printf)(?: -[ne]{1,2}){0,2}(?: ["']?%s(?:\\n)?["']?)? (?=("[^"\n]{1,4096}"|'[^'\n]{1,4096}'|[^\s"'|]{1,512})\s{0,8}\|((?:\\\n|[^\n|;&]){1,200}))/g;
  for (const { 0: echoCommand, 1: word = "", 2: command = "", index } of text.matchAll(pipes)) {
    if (!readsSecretFromStdin(command)) continue;
    const quoteLength = Number(/^["']/.test(word));
    const start = index + echoCommand.length + quoteLength;
    const end = start + word.length - 2 * quoteLength;
    reportInput({ text: text.slice(start, end), start, end }, command, report);
  }
}

/** Finds secrets in here-strings and here-documents: `gh secret set DEPLOY <<< fake1234`. */
function findInRedirections(text: string, report: ReportSecret): void {
  const redirections = /<<(?:< ?|-? ?["']?(\w{1,20})["']?([^\n]{0,200})\n)/g;
  for (let match; (match = redirections.exec(text));) {
    const [, delimiter, rest = ""] = match;
    const before = text.slice(Math.max(0, match.index - 200), match.index);
    const command = `${before.split(/[\n|;&<]/).at(-1)} ${rest.split(/[;&]/)[0]}`;
    if (!readsSecretFromStdin(command)) continue;
    const start = redirections.lastIndex;
    const length = delimiter
      ? text.slice(start, start + 4096).search(`(?:^|\\n)\\s?${delimiter}\\b`)
      : -1;
    const input = delimiter
      ? length > 0 && { text: text.slice(start, start + length), start, end: start + length }
      : readValueAt(text, start);
    if (!input) continue;
    reportInput(input, command, report);
    redirections.lastIndex = input.end;
  }
}

/** Reports the secrets that commands get as arguments, through a pipe, or by a redirection. */
export function findInSecretStoreCommands(text: string, report: ReportSecret): void {
  if (
    !/[sS]ecret|kv p|encrypt|chamber w|put-par|env[: ][sac]|(?:config|variables?) set|stdin|passwd|sudo -|with-token|-fd|kinit|cryptsetup|pass insert|keyring set/
      .test(text)
  ) {
    return;
  }
  findInArguments(text, report);
  if (text.includes("|")) findInPipes(text, report);
  if (text.includes("<<")) findInRedirections(text, report);
}
