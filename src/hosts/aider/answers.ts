/** An answer in Aider's history, without its reasoning and the files and edits that it spells out. */

const REASONING = "think(?:ing)?(?:-content-\\w+)?";
/** Reasoning that was interrupted has no closing tag, and some models write no opening tag. */
const ENCLOSED = new RegExp(
  `(?:^[ \\t]*|(?=<thinking-content))<(${REASONING})>[^]*?(?:</\\1>|$(?![^]))`,
  "gm",
);
const UNOPENED = new RegExp(`^[^]*?(?:^|\\n)</${REASONING}>`);

/** Aider picks a fence that none of the files in the chat holds. */
const TAGS = "(?:source|code|pre|codeblock|sourcecode)";
const OPENING = new RegExp(`^\\s*(?:\`{3}|<${TAGS}>\\S*$)`);
const CLOSING = new RegExp(`^\\s*(?:\`{3,}|</${TAGS}>)$`);
const SEARCH = /^\s*<{5,9} (?:SEARCH|ORIGINAL)>?$/;
const REPLACE = /^\s*>{5,9} (?:REPLACE|UPDATED)$/;
const FILE_NAME = /^\S+$/;

export function withoutReasoning(text: string): string {
  return text.replace(ENCLOSED, "").replace(UNOPENED, "");
}

/** Takes the fence and the file's name, in either order, off the lines before an edit. */
function dropHeading(kept: string[]): boolean {
  const isName = (line = ""): boolean => FILE_NAME.test(line) && !OPENING.test(line);
  if (isName(kept.at(-1))) kept.pop();
  if (!OPENING.test(kept.at(-1) ?? "")) return false;
  kept.pop();
  if (isName(kept.at(-1))) kept.pop();
  return true;
}

/** The fence that closes a whole file or a unified diff which starts at this line. */
function listingEnd(lines: string[], at: number, edited: Set<string>): string | undefined {
  const [, ticks, tag] = /^(?:(`{3,})|<(\w+)>)/.exec(lines[at] ?? "") ?? [];
  if (!OPENING.test(lines[at] ?? "")) return undefined;
  const [first = "", second = ""] = lines.slice(at + 1, at + 3);
  const isDiff = first.startsWith("--- ") && second.startsWith("+++ ");
  const isFile = edited.has(lines[at - 1]?.replace(/[*`:]|^#+ /g, "") ?? "") &&
    !SEARCH.test(first) && !SEARCH.test(second);
  return isDiff || isFile ? ticks ?? (tag && `</${tag}>`) : undefined;
}

/** `edited` are the files that Aider then changed. */
export function withoutEdits(text: string, edited: Set<string>): string {
  const lines = text.split("\n");
  const kept: string[] = [];
  let isFenced = false;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    const fence = isFenced ? undefined : listingEnd(lines, at, edited);
    if (fence) {
      kept.push(line);
      dropHeading(kept);
      do at++; while (at < lines.length && lines[at] !== fence);
      kept.push("");
    } else if (SEARCH.test(line)) {
      isFenced = dropHeading(kept) || isFenced;
      do at++; while (at < lines.length && !REPLACE.test(lines[at] ?? ""));
    } else if (isFenced && CLOSING.test(line)) {
      isFenced = false;
      kept.push("");
    } else kept.push(line);
  }
  return kept.join("\n");
}
