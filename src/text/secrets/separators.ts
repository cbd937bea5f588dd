/**
 * Patterns for the separator between a name and its value, in config files, code, markup and prose.
 */

/**
 * The syntax that separates a name from its value:
 * - `tight`: `NAME=value`, without spaces.
 * - `sign`: `name = value` or `name: value`.
 * - `markup`: an XML element holds the value.
 * - `argument`: `set("name", "value")`.
 * - `blank`: whitespace, as in `--name value` or a sentence.
 */
export type SeparatorKind = "tight" | "sign" | "markup" | "argument" | "blank";

/** The optional quote that closes a quoted name. It may be escaped. */
const CLOSING_QUOTE = /(?:\\{0,3}["'`])?/.source;
const SPACES = /[ \t]{0,80}/.source;
/** Whitespace, including line breaks and escaped line breaks. */
const WHITESPACE = /(?:\s|\\n){0,80}/.source;
/** A constructor around the string, as in `SecretStr("…")`. */
const STRING_CONSTRUCTOR =
  /(?:(?:new |\[\])?[\w.:]{0,20}(?:Secret\w{0,9}|String(?:::from)?|Buffer\.from|byte|Some|of)\((?=["']))?/
    .source;
/**
 * An assignment sign or a colon. A comparison (`==`) or a fallback (`??`) counts only before a
 * string.
 */
const SIGN =
  /(?:(?:={2,3}|!==?|\|\||\?\?|\?:|or)(?= ?["'])|=>|<-|(?:[:?]|\|\||\?\?)?=(?!=)|:(?!:)|：)/
    .source;
/** The end of a label: its bracket or emphasis, and a remark as in `Password (staging):`. */
const LABEL_END = /[\])]?[*_]{0,2}(?: \([\w -]{1,30}\)[*_]{0,2}(?=:))?/.source;
/** Looks ahead for a quoted string that ends its line. */
const STRING_ENDS_LINE = /(?=["'].{1,4096}["'][,;]?(?:\r?\n|$))/.source;

const PATTERNS: [SeparatorKind, string][] = [
  // `name: DB_PASSWORD` and then `value: fake1234`, as in Kubernetes, .NET, CloudFormation and
  // Terraform.
  [
    "sign",
    `${CLOSING_QUOTE}(?:[,;]|\\s{0,80}\\{[^{}]{0,200}?)?${WHITESPACE}${CLOSING_QUOTE}(?:(?:Parameter)?[Vv]alue|default)${CLOSING_QUOTE} ?[:=]${SPACES}`,
  ],
  // `<password>fake1234</password>`, or a plist's `<key>password</key><string>fake1234</string>`.
  [
    "markup",
    /(?:<\/\w{1,9}|["']?(?: [^<>\n]{0,100})?)>\s{0,80}(?:<(?:string|value)>|<!\[CDATA\[)?(?=[^<>\s][^<>\n]{0,4096}(?:\n\s{0,80})?(?:<\/|(?<=\]\])>))/
      .source,
  ],
  // A declaration with a type: `password: string = "fake1234"`, also `[] =` and ` As String =`.
  [
    "sign",
    `(?:\\??: ?[\\w&'.<>[\\]|? ]{1,40}?|\\[\\w{0,9}\\]| (?:As )?[Ss]tring)${SPACES}:?=${SPACES}${STRING_CONSTRUCTOR}(?=\\w?["'\`])`,
  ],
  // `PASSWORD=fake1234`, also percent-encoded, and a shell default: `${PASSWORD:-fake1234}`.
  ["tight", /=(?![\s=>~])|%3D|:-(?=[^\s}]{1,200}\})/.source],
  // YAML with the value on the next line, in a `|` block, or after a tag:
  // `password: !!str fake1234`.
  [
    "sign",
    /: [|>][+-]?\r?\n[ \t]{1,80}|:\r?\n[ \t]{1,80}(?=\S{1,4096}(?<!:)$)|: (?:!!str|&\w{1,40}) /
      .source,
  ],
  // The general case: `"password": "fake1234"`, `password = fake1234`, `**Password:** fake1234`.
  [
    "sign",
    `${CLOSING_QUOTE}${LABEL_END}${SPACES}${SIGN}(?:[*_]{1,2}(?= ))?(?:${WHITESPACE}${STRING_ENDS_LINE}|${SPACES})${STRING_CONSTRUCTOR}`,
  ],
  // The next argument or tuple element: `set("password", "fake1234")`, `setPassword("fake1234")`.
  [
    "argument",
    /(?:\\?["'], ?|\(|, (?:<<)?(?="[^"\n]{1,200}"(?:>>)?\}))(?=\\?["'])/
      .source,
  ],
  // Whitespace, perhaps around a linking word: `--password fake1234`, `password is fake1234`.
  [
    "blank",
    /(?:\\?["']|`|\*\*)?(?:[ \t]{1,80}(?:(?:for|FOR) \S{1,80}(?: ?[:=]| is)|is now|is:?|was|to|equ|--value|--body|-b|->|[-–—→0]))?[ \t]{1,80}/
      .source,
  ],
];

let compiled: [SeparatorKind, RegExp][] | undefined;

/** Returns each kind of separator with a sticky pattern, in the order in which to try them. */
export function separatorPatterns(): [SeparatorKind, RegExp][] {
  return compiled ??= PATTERNS.map(([kind, source]) => [kind, new RegExp(source, "my")]);
}
