/** Splits a Markdown file that holds many notes into sections, and each section into items. */
import { removePrivateText } from "../../../text/redact.ts";
import { withPlainLines } from "./front_matter.ts";

export interface Section {
  /** The level of the section's heading, or 0 for the text above the first heading. */
  level: number;
  /** The section's heading, after the headings that enclose it. */
  headings: string[];
  /** The lines up to the next heading of any level. */
  lines: string[];
}

const BULLET = /^ ?(?:[-*+]|\d{1,3}[.)])(?: +|$)/;
const RULE = /^(?:-{3,}|\*{3,}|_{3,})\s*$/;
/** The block that `install` writes, and any other comment. */
const HIDDEN_TEXT =
  /<!-- carryover:start -->[^]*?(?:<!-- carryover:end -->|$)|(?<=^|\n)<!--[^]*?(?:-->|$)/g;

/** Returns a function that is given each line in turn, and says whether the line is fenced code. */
function fenceTracker(): (line: string) => boolean {
  let openFence: string | undefined;
  return (line) => {
    const fence = /^\s*(`{3,}(?=[^`]*$)|~{3,})/.exec(line)?.[1];
    if (!openFence) return (openFence = fence) !== undefined;
    if (fence?.startsWith(openFence)) openFence = undefined;
    return true;
  };
}

/** Private text is removed first, because its two tags may lie in different items. */
export function sectionsOf(text: string): Section[] {
  const visible = removePrivateText(withPlainLines(text).replace(HIDDEN_TEXT, "")).text;
  const isCode = fenceTracker();
  const sections: Section[] = [{ level: 0, headings: [], lines: [] }];
  let enclosing: { level: number; heading: string }[] = [];
  for (const line of visible.split("\n")) {
    const [, marks, heading = ""] = (!isCode(line) && /^(#{1,6}) (.*)/.exec(line)) || [];
    if (!marks) {
      sections.at(-1)?.lines.push(line);
      continue;
    }
    const level = marks.length;
    enclosing = enclosing.filter((outer) => outer.level < level);
    enclosing.push({ level, heading: heading.trim() });
    sections.push({ level, headings: enclosing.map(({ heading }) => heading), lines: [] });
  }
  return sections;
}

/**
 * Returns each top-level bullet and each paragraph, with the lines that belong to it: wrapped
 * lines, nested bullets and code. A paragraph that ends in a colon keeps the list that follows,
 * because the steps of "To release:" mean nothing apart.
 */
function blocksOf(lines: string[]): string[] {
  const isCode = fenceTracker();
  const items: string[][] = [];
  let current: string[] | undefined;
  let ownsList = false;
  for (const line of lines) {
    const isInCode = isCode(line);
    const isBullet = !isInCode && BULLET.test(line);
    const followsBlank = current?.at(-1)?.trim() === "";
    if (!isInCode && RULE.test(line)) current = undefined;
    else if (line.trim() === "") current?.push(line);
    else if (current && (isBullet ? ownsList : isInCode || !followsBlank || /^\s/.test(line))) {
      current.push(line);
    } else {
      items.push(current = [line]);
      ownsList = !isBullet && /:\**\s*$/.test(line);
    }
  }
  return items.map((item) => item.join("\n").trim());
}

const withoutMarkers = (blocks: string[]): string[] =>
  blocks.map((block) => block.replace(BULLET, "")).filter((item) => /[\p{L}\p{N}]/u.test(item));

/** Returns the text of each bullet and each paragraph. */
export const itemsOf = (lines: string[]): string[] => withoutMarkers(blocksOf(lines));

/** Returns the text of each bullet. */
export const bulletsOf = (lines: string[]): string[] =>
  withoutMarkers(blocksOf(lines).filter((block) => BULLET.test(block)));

/** Puts a heading before an item that needs it: "Port 5433" under "Local database". */
export function withTopic(item: string, heading?: string): string {
  const isGeneric = /\b(?:notes|facts|memory|memories|preferences|index|general|tips)$/i;
  return !heading || isGeneric.test(heading) || item.toLowerCase().includes(heading.toLowerCase())
    ? item
    : `${heading}: ${item}`;
}

/**
 * Whether text is an index's entry for another note: a link to a relative Markdown file, a wiki
 * link, or one of `fileNames`.
 */
export function pointsToNote(text: string, fileNames: string[]): boolean {
  return /\]\((?!\w+:\/\/)[^()\n]{1,300}\.md(?:#[^()\n]{0,100})?\)|\[\[[\w-]{1,200}\]\]/i
    .test(text) || fileNames.some((name) => text.includes(name));
}
