/** What stands between a name and its value, in config files, code, markup and prose. */

/**
 * `tight` as in `A=b`, `sign` as in `a = b` or `a: b`, `markup` where an element holds the value,
 * `argument` as in `set("a", "b")`, and `blank` as in `--a b` or a sentence.
 */
export type Tie = "tight" | "sign" | "markup" | "argument" | "blank";

const CLOSE = /(?:\\{0,3}["'`])?/.source;
const GAP = /[ \t]{0,80}/.source;
const NEXT_LINE = /(?:\s|\\n){0,80}/.source;
/** A constructor around the string, as in `SecretStr("…")`. */
const WRAPPER =
  /(?:(?:new |\[\])?[\w.:]{0,20}(?:Secret\w{0,9}|String(?:::from)?|Buffer\.from|byte|Some|of)\((?=["']))?/
    .source;
/** A comparison or a fallback counts only before a string. */
const SIGN =
  /(?:(?:={2,3}|!==?|\|\||\?\?|\?:|or)(?= ?["'])|=>|<-|(?:[:?]|\|\||\?\?)?=(?!=)|:(?!:)|：)/
    .source;
/** The end of a label: its bracket or emphasis, and a remark as in `Password (staging):`. */
const LABEL_END = /[\])]?[*_]{0,2}(?: \([\w -]{1,30}\)[*_]{0,2}(?=:))?/.source;
const STRING_ALONE = /(?=["'].{1,4096}["'][,;]?(?:\r?\n|$))/.source;

const PATTERNS: [Tie, string][] = [
  // `name: A` then `value: b`, as Kubernetes, .NET, CloudFormation and Terraform have it.
  [
    "sign",
    `${CLOSE}(?:[,;]|\\s{0,80}\\{[^{}]{0,200}?)?${NEXT_LINE}${CLOSE}(?:(?:Parameter)?[Vv]alue|default)${CLOSE} ?[:=]${GAP}`,
  ],
  [
    "markup",
    /(?:<\/\w{1,9}|["']?(?: [^<>\n]{0,100})?)>\s{0,80}(?:<(?:string|value)>|<!\[CDATA\[)?(?=[^<>\s][^<>\n]{0,4096}(?:\n\s{0,80})?(?:<\/|(?<=\]\])>))/
      .source,
  ],
  // A declared type: `: string =`, `[] =`, ` string =`, ` As String =`.
  [
    "sign",
    `(?:\\??: ?[\\w&'.<>[\\]|? ]{1,40}?|\\[\\w{0,9}\\]| (?:As )?[Ss]tring)${GAP}:?=${GAP}${WRAPPER}(?=\\w?["'\`])`,
  ],
  // Also percent-encoded, and as a shell variable's default.
  ["tight", /=(?![\s=>~])|%3D|:-(?=[^\s}]{1,200}\})/.source],
  // YAML's blocks, tags and anchors.
  [
    "sign",
    /: [|>][+-]?\r?\n[ \t]{1,80}|:\r?\n[ \t]{1,80}(?=\S{1,4096}(?<!:)$)|: (?:!!str|&\w{1,40}) /
      .source,
  ],
  [
    "sign",
    `${CLOSE}${LABEL_END}${GAP}${SIGN}(?:[*_]{1,2}(?= ))?(?:${NEXT_LINE}${STRING_ALONE}|${GAP})${WRAPPER}`,
  ],
  // A next argument, or the rest of a tuple.
  [
    "argument",
    /(?:\\?["'], ?|\(|, (?:<<)?(?="[^"\n]{1,200}"(?:>>)?\}))(?=\\?["'])/
      .source,
  ],
  [
    "blank",
    /(?:\\?["']|`|\*\*)?(?:[ \t]{1,80}(?:(?:for|FOR) \S{1,80}(?: ?[:=]| is)|is now|is:?|was|to|equ|--value|--body|-b|->|[-–—→0]))?[ \t]{1,80}/
      .source,
  ],
];

let compiled: [Tie, RegExp][] | undefined;

/** Each way to tie, as a sticky pattern, in the order in which to try them. */
export function ties(): [Tie, RegExp][] {
  return compiled ??= PATTERNS.map(([tie, source]) => [tie, new RegExp(source, "my")]);
}
