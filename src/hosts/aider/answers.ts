/**
 * Cleans up an answer from Aider's history: removes the model's reasoning, and the edits and whole
 * files that the answer spells out.
 */

const REASONING_TAG = "think(?:ing)?(?:-content-\\w+)?";
/** Matches reasoning such as `<think>…</think>`. Interrupted reasoning has no closing tag. */
const TAGGED_REASONING = new RegExp(
  `(?:^[ \\t]*|(?=<thinking-content))<(${REASONING_TAG})>[^]*?(?:</\\1>|$(?![^]))`,
  "gm",
);
/** Matches everything up to a closing reasoning tag, because some models write no opening tag. */
const UNOPENED_REASONING = new RegExp(`^[^]*?(?:^|\\n)</${REASONING_TAG}>`);

/**
 * Aider fences code with backticks or one of these tags, whichever no file in the chat contains.
 */
const FENCE_TAGS = "(?:source|code|pre|codeblock|sourcecode)";
const OPENING_FENCE = new RegExp(`^\\s*(?:\`{3}|<${FENCE_TAGS}>\\S*$)`);
const CLOSING_FENCE = new RegExp(`^\\s*(?:\`{3,}|</${FENCE_TAGS}>)$`);
const SEARCH_MARKER = /^\s*<{5,9} (?:SEARCH|ORIGINAL)>?$/;
const REPLACE_MARKER = /^\s*>{5,9} (?:REPLACE|UPDATED)$/;
const FILE_NAME = /^\S+$/;

export function withoutReasoning(text: string): string {
  return text.replace(TAGGED_REASONING, "").replace(UNOPENED_REASONING, "");
}

/**
 * Removes the opening fence and the file name, in either order, from the end of `outputLines`.
 * Returns whether there was a fence.
 */
function dropEditHeading(outputLines: string[]): boolean {
  const isName = (line = ""): boolean => FILE_NAME.test(line) && !OPENING_FENCE.test(line);
  if (isName(outputLines.at(-1))) outputLines.pop();
  if (!OPENING_FENCE.test(outputLines.at(-1) ?? "")) return false;
  outputLines.pop();
  if (isName(outputLines.at(-1))) outputLines.pop();
  return true;
}

/** If a whole file or a unified diff starts at this line, returns the fence that will close it. */
function closingFenceOfListing(
  lines: string[],
  index: number,
  editedFiles: Set<string>,
): string | undefined {
  const [, ticks, tag] = /^(?:(`{3,})|<(\w+)>)/.exec(lines[index] ?? "") ?? [];
  if (!OPENING_FENCE.test(lines[index] ?? "")) return undefined;
  const [first = "", second = ""] = lines.slice(index + 1, index + 3);
  const isDiff = first.startsWith("--- ") && second.startsWith("+++ ");
  const isFile = editedFiles.has(lines[index - 1]?.replace(/[*`:]|^#+ /g, "") ?? "") &&
    !SEARCH_MARKER.test(first) && !SEARCH_MARKER.test(second);
  return isDiff || isFile ? ticks ?? (tag && `</${tag}>`) : undefined;
}

/**
 * Removes SEARCH/REPLACE blocks, unified diffs and whole-file listings from an answer.
 * `editedFiles` are the files that Aider changed after this answer.
 */
export function withoutEdits(text: string, editedFiles: Set<string>): string {
  const lines = text.split("\n");
  const outputLines: string[] = [];
  let isFenced = false;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? "";
    const fence = isFenced ? undefined : closingFenceOfListing(lines, index, editedFiles);
    if (fence) {
      outputLines.push(line);
      dropEditHeading(outputLines);
      do index++; while (index < lines.length && lines[index] !== fence);
      outputLines.push("");
    } else if (SEARCH_MARKER.test(line)) {
      isFenced = dropEditHeading(outputLines) || isFenced;
      do index++; while (index < lines.length && !REPLACE_MARKER.test(lines[index] ?? ""));
    } else if (isFenced && CLOSING_FENCE.test(line)) {
      isFenced = false;
      outputLines.push("");
    } else outputLines.push(line);
  }
  return outputLines.join("\n");
}
