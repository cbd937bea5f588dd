/** Who wrote each line of an Aider session. Aider ends its own lines with two spaces: it pads them. */

const MARK = /^(?:####|>)(?: |$)/;

type Author = "user" | "aider" | "agent";

interface Line {
  whole: string;
  /** Without its mark. */
  text: string;
  by: Author;
  /** Which run of lines it is in, by the marks alone, and where. Turns are named after these. */
  run: number;
  place: number;
}

export interface Block {
  by: Author;
  id: string;
  /** Of a long notice, only the first line. */
  lines: { text: string; id: string }[];
}

const isPadded = (line = ""): boolean => line.endsWith("  ");
const isOwn = (line = ""): boolean => MARK.test(line) && isPadded(line);

/** The authors as the marks give them. That is all there is to go by once an editor has trimmed the file. */
function markedLines(texts: string[]): Line[] {
  const lines: Line[] = [];
  let fenced = false;
  let pads = false;
  let padsPrompts: boolean | undefined;
  for (const whole of texts) {
    // A padded line also ends a code block that was cut short.
    const found: string | undefined = !fenced || isPadded(whole)
      ? MARK.exec(whole)?.[0]
      : undefined;
    if (found?.[0] === "#") padsPrompts ??= isPadded(whole);
    if (found) pads ||= isPadded(whole);
    // Where prompts are padded, a heading that is not belongs to an answer.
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
  index: number;
  /** Set when no answer follows. Before an answer's next paragraph, the spaces may be a line break. */
  isSure: boolean;
}

/**
 * A long notice has the mark on its first line alone, and is padded on its last. For each line, this
 * gives where a notice that went on through that line would end.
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

/** A session's lines, grouped by who wrote them. */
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
      // An answer starts with an empty line, so text straight after a notice is more of that notice.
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
