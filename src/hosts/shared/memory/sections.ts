/** Splits a Markdown file that holds many notes into sections, and each section into items. */
import { cleanText } from "./clean_text.ts";

export interface Section {
  /** The level of the section's heading, or 0 for the text above the first heading. */
  level: number;
  /** The section's heading, after the headings that enclose it. */
  headings: string[];
  /** The lines up to the next heading of any level. */
  lines: string[];
}

export const BULLET = /^ ?(?:[-*+]|\d{1,3}[.)])(?: +|$)/;
const RULE = /^(?:-{3,}|\*{3,}|_{3,})\s*$/;
const COMMENT = /(?<=^|\n)<!--[^]*?(?:-->|$)/g;

/** Returns a function that is given each line in turn, and says whether the line is fenced code. */
export function fenceTracker(): (line: string) => boolean {
  let openFence: string | undefined;
  return (line) => {
    const fence = /^\s*(`{3,}(?=[^`]*$)|~{3,})/.exec(line)?.[1];
    if (!openFence) return (openFence = fence) !== undefined;
    if (fence?.startsWith(openFence)) openFence = undefined;
    return true;
  };
}

/** Returns the sections of the redacted text, without its comments. */
export function sectionsOf(text: string): Section[] {
  const visible = cleanText(text).replace(COMMENT, "");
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
export function blocksOf(lines: string[]): string[] {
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
