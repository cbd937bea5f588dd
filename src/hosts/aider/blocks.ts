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

const MARK = /^(?:####|>)(?: |$)/;

type Author = "user" | "aider" | "agent";

interface Line {
  whole: string;
  /** The line without its marker. */
  text: string;
  by: Author;
  /**
   * The number of the run of consecutive lines by one author that this line is in, going by the
   * markers alone. Turn ids are built from this number and `indexInRun`.
   */
  run: number;
  place: number;
}

/** Consecutive lines by one author. */
export interface Block {
  by: Author;
  id: string;
  /** A notice of several lines contributes only its first line. */
  lines: { text: string; id: string }[];
}

const isPadded = (line = ""): boolean => line.endsWith("  ");
const isOwn = (line = ""): boolean => MARK.test(line) && isPadded(line);

/**
 * Assigns an author to each line from its marker. The markers are the only evidence left if an
 * editor has stripped the file's trailing spaces.
 */
function markedLines(texts: string[]): Line[] {
  const lines: Line[] = [];
  let fenced = false;
  let pads = false;
  let padsPrompts: boolean | undefined;
  for (const whole of texts) {
    // A padded line also ends a code block that was never closed.
    const found: string | undefined = !fenced || isPadded(whole)
      ? MARK.exec(whole)?.[0]
      : undefined;
    if (found?.[0] === "#") padsPrompts ??= isPadded(whole);
    if (found) pads ||= isPadded(whole);
    // If this file's prompts are padded, an unpadded `####` line is a heading in an answer.
    const mark: string | undefined = found?.[0] === "#" && padsPrompts && !isPadded(whole)
      ? undefined
      : found;
    const last = lines.at(-1);
    const isRest: boolean = pads && !mark && last?.by === "aider" && whole !== "" &&
      !isPadded(last.text);
    const by: Author = isRest ? "aider" : !mark ? "agent" : mark[0] === "#" ? "user" : "aider";
    fenced = by === "agent" && fenced !== /^\s*```/.test(whole);
    const [run, place] = last?.by === by ? [last.run, last.place + 1] : [(last?.run ?? -1) + 1, 0];
    lines.push({ whole, text: whole.slice(mark?.length), by, run, place });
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
  isSure: boolean;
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
    if (isOwn(line)) end = undefined;
    else if (/\S {2}$/.test(line) && (!next || MARK.test(next))) {
      const isSure = next !== "" || afterNext === undefined || isOwn(afterNext);
      if (isSure || !end?.isSure || mayHoldAnswer) end = { index, isSure };
      mayHoldAnswer = false;
    } else if (line === "" && MARK.test(next ?? "")) mayHoldAnswer = true;
    ends[index] = end;
  }
  return ends;
}

/** Groups a session's lines by author. */
export function blocksOf(texts: string[]): Block[] {
  const lines = markedLines(texts);
  const ends = noticeEnds(texts);
  const pads = texts.some(isOwn);
  const blocks: Block[] = [];
  let restUntil = -1;
  for (const [index, { whole, run, place, ...line }] of lines.entries()) {
    if (index <= restUntil) continue;
    let { by, text } = line;
    const last = blocks.at(-1);
    if (pads && !isOwn(whole) && whole !== "") {
      const end = ends[index];
      // An answer starts with an empty line, so text directly after a notice continues that notice.
      if (end && last?.by === "aider" && !whole.startsWith(">") && isOwn(texts[index - 1])) {
        restUntil = end.index;
        continue;
      }
      const mayStart = /^>(?: |$)/.test(whole) && (last?.by !== "agent" || !texts[index - 1]);
      if (mayStart && end && (end.isSure || last?.by !== "agent")) {
        [by, text, restUntil] = ["aider", whole.slice(2), end.index];
      } else if (by === "aider" && last?.by === "agent") [by, text] = ["agent", whole];
    }
    const entry = { text: text.trimEnd(), id: `${run}.${place}` };
    if (last?.by === by) last.lines.push(entry);
    else blocks.push({ by, id: String(run), lines: [entry] });
  }
  return blocks;
}
