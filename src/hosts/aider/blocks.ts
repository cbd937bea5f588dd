/**
 * Works out who wrote each line of an Aider session, and groups the lines by author.
 *
 * Aider prefixes the user's lines with `####` and its own notices with `>`, and leaves the model's
 * answer unmarked:
 *
 *     #### fix the test
 *     Here is the fix.
 *     > Applied edit to test.py
 *
 * An answer may itself contain Markdown headings and quotes, so the marker alone is not enough.
 * Aider also ends each line that it writes with two spaces, which this file calls padding.
 */

const MARKER = /^(?:####|>)(?: |$)/;

type Author = "user" | "aider" | "agent";

interface Line {
  rawText: string;
  /** The line without its marker. */
  text: string;
  author: Author;
  /**
   * The number of the run of consecutive lines by one author that this line is in, going by the
   * markers alone. Turn ids are built from this number and `indexInRun`.
   */
  run: number;
  indexInRun: number;
}

/** Consecutive lines by one author. */
export interface Block {
  author: Author;
  id: string;
  /** A notice of several lines contributes only its first line. */
  lines: { text: string; id: string }[];
}

const isPadded = (line = ""): boolean => line.endsWith("  ");
const isMarkedAndPadded = (line = ""): boolean => MARKER.test(line) && isPadded(line);

/**
 * Assigns an author to each line from its marker. The markers are the only evidence left if an
 * editor has stripped the file's trailing spaces.
 */
function classifyByMarker(texts: string[]): Line[] {
  const lines: Line[] = [];
  let isInCodeBlock = false;
  let hasPadding = false;
  let arePromptsPadded: boolean | undefined;
  for (const rawText of texts) {
    // A padded line also ends a code block that was never closed.
    const matchedMarker: string | undefined = !isInCodeBlock || isPadded(rawText)
      ? MARKER.exec(rawText)?.[0]
      : undefined;
    if (matchedMarker?.[0] === "#") arePromptsPadded ??= isPadded(rawText);
    if (matchedMarker) hasPadding ||= isPadded(rawText);
    // If this file's prompts are padded, an unpadded `####` line is a heading in an answer.
    const marker: string | undefined =
      matchedMarker?.[0] === "#" && arePromptsPadded && !isPadded(rawText)
        ? undefined
        : matchedMarker;
    const last = lines.at(-1);
    const continuesNotice: boolean = hasPadding && !marker && last?.author === "aider" &&
      rawText !== "" &&
      !isPadded(last.text);
    const author: Author = continuesNotice
      ? "aider"
      : !marker
      ? "agent"
      : marker[0] === "#"
      ? "user"
      : "aider";
    isInCodeBlock = author === "agent" && isInCodeBlock !== /^\s*```/.test(rawText);
    const [run, indexInRun] = last?.author === author
      ? [last.run, last.indexInRun + 1]
      : [(last?.run ?? -1) + 1, 0];
    lines.push({ rawText, text: rawText.slice(marker?.length), author, run, indexInRun });
  }
  return lines;
}

interface NoticeEnd {
  /** The index of the notice's last line. */
  index: number;
  /**
   * Set when no answer text follows. Before another paragraph of an answer, the two spaces may be a
   * Markdown line break and not padding.
   */
  isCertain: boolean;
}

/**
 * A notice of several lines has the marker only on its first line, and padding only on its last.
 * For each line, returns where a notice that included that line would end.
 */
function noticeEnds(texts: string[]): (NoticeEnd | undefined)[] {
  const ends: (NoticeEnd | undefined)[] = texts.map(() => undefined);
  let end: NoticeEnd | undefined;
  let mayHoldAnswer = false;
  for (let index = texts.length - 1; index >= 0; index--) {
    const [line = "", next, afterNext] = texts.slice(index, index + 3);
    if (isMarkedAndPadded(line)) end = undefined;
    else if (/\S {2}$/.test(line) && (!next || MARKER.test(next))) {
      const isCertain = next !== "" || afterNext === undefined || isMarkedAndPadded(afterNext);
      if (isCertain || !end?.isCertain || mayHoldAnswer) end = { index, isCertain };
      mayHoldAnswer = false;
    } else if (line === "" && MARKER.test(next ?? "")) mayHoldAnswer = true;
    ends[index] = end;
  }
  return ends;
}

/** Groups a session's lines by author. */
export function blocksOf(texts: string[]): Block[] {
  const lines = classifyByMarker(texts);
  const ends = noticeEnds(texts);
  const hasPadding = texts.some(isMarkedAndPadded);
  const blocks: Block[] = [];
  let skipThroughIndex = -1;
  for (const [index, { rawText, run, indexInRun, ...line }] of lines.entries()) {
    if (index <= skipThroughIndex) continue;
    let { author, text } = line;
    const last = blocks.at(-1);
    if (hasPadding && !isMarkedAndPadded(rawText) && rawText !== "") {
      const end = ends[index];
      // An answer starts with an empty line, so text directly after a notice continues that notice.
      if (
        end && last?.author === "aider" && !rawText.startsWith(">") &&
        isMarkedAndPadded(texts[index - 1])
      ) {
        skipThroughIndex = end.index;
        continue;
      }
      const mayStartNotice = /^>(?: |$)/.test(rawText) &&
        (last?.author !== "agent" || !texts[index - 1]);
      if (mayStartNotice && end && (end.isCertain || last?.author !== "agent")) {
        [author, text, skipThroughIndex] = ["aider", rawText.slice(2), end.index];
      } else if (author === "aider" && last?.author === "agent") {
        [author, text] = ["agent", rawText];
      }
    }
    const entry = { text: text.trimEnd(), id: `${run}.${indexInRun}` };
    if (last?.author === author) last.lines.push(entry);
    else blocks.push({ author, id: String(run), lines: [entry] });
  }
  return blocks;
}
