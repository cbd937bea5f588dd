/**
 * Cleans up an answer from Aider's history: removes the model's reasoning, and the edits and whole
 * files that the answer spells out.
 */

const REASONING = "think(?:ing)?(?:-content-\\w+)?";
/** Matches reasoning such as `<think>…</think>`. Interrupted reasoning has no closing tag. */
const ENCLOSED = new RegExp(
  `(?:^[ \\t]*|(?=<thinking-content))<(${REASONING})>[^]*?(?:</\\1>|$(?![^]))`,
  "gm",
);
/** Matches everything up to a closing reasoning tag, because some models write no opening tag. */
const UNOPENED = new RegExp(`^[^]*?(?:^|\\n)</${REASONING}>`);

/**
 * Aider fences code with backticks or one of these tags, whichever no file in the chat contains.
 */
const TAGS = "(?:source|code|pre|codeblock|sourcecode)";
const OPENING = new RegExp(`^\\s*(?:\`{3}|<${TAGS}>\\S*$)`);
const CLOSING = new RegExp(`^\\s*(?:\`{3,}|</${TAGS}>)$`);
const SEARCH = /^\s*<{5,9} (?:SEARCH|ORIGINAL)>?$/;
const REPLACE = /^\s*>{5,9} (?:REPLACE|UPDATED)$/;
const FILE_NAME = /^\S+$/;

export function withoutReasoning(text: string): string {
  return text.replace(ENCLOSED, "").replace(UNOPENED, "");
}

/**
 * Removes the opening fence and the file name, in either order, from the end of `outputLines`.
 * Returns whether there was a fence.
 */
function dropHeading(kept: string[]): boolean {
  const isName = (line = ""): boolean => FILE_NAME.test(line) && !OPENING.test(line);
  if (isName(kept.at(-1))) kept.pop();
  if (!OPENING.test(kept.at(-1) ?? "")) return false;
  kept.pop();
  if (isName(kept.at(-1))) kept.pop();
  return true;
}

/** If a whole file or a unified diff starts at this line, returns the fence that will close it. */
function listingEnd(lines: string[], at: number, edited: Set<string>): string | undefined {
  const [, ticks, tag] = /^(?:(`{3,})|<(\w+)>)/.exec(lines[at] ?? "") ?? [];
  if (!OPENING.test(lines[at] ?? "")) return undefined;
  const [first = "", second = ""] = lines.slice(at + 1, at + 3);
  const isDiff = first.startsWith("--- ") && second.startsWith("+++ ");
  const isFile = edited.has(lines[at - 1]?.replace(/[*`:]|^#+ /g, "") ?? "") &&
    !SEARCH.test(first) && !SEARCH.test(second);
  return isDiff || isFile ? ticks ?? (tag && `</${tag}>`) : undefined;
}

/**
 * Removes SEARCH/REPLACE blocks, unified diffs and whole-file listings from an answer.
 * `editedFiles` are the files that Aider changed after this answer.
 */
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
