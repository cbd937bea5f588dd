/**
 * Finds secrets in Markdown, CSV, TSV and space-aligned tables. A secret is either in a column with
 * a title like "Password", or in a row after a cell like "Password".
 */
import { isPlausibleSecret, isPlausibleSecretOrWord } from "./plausibility.ts";
import type { Mention } from "./mentions.ts";
import { matchAt, type ReportSecret, type TextSpan } from "./values.ts";

/** A cell's content, without padding, quotes and emphasis. */
interface Cell extends TextSpan {
  text: string;
}

/** A longer line is not treated as a table row. */
const MAX_ROW_LENGTH = 4096;

function separatorOf(line: string): string | undefined {
  return ["|", "│", "\t", ";", ",", "  "].find((separator) => line.trim().includes(separator));
}

/** Splits a line into cells. `start` is the line's offset in the whole text. */
function cellsOf(line: string, start: number, separator: string): Cell[] {
  const cells: Cell[] = [];
  const isAligned = separator === "  ";
  for (let at = 0; at <= line.length;) {
    while (line[at] === " ") at++;
    const closing = line[at] === '"' ? line.indexOf('"', at + 1) : -1;
    const next = line.indexOf(separator, Math.max(at, closing));
    const end = next < 0 ? line.length : next;
    const padded = line.slice(at, end).trimEnd();
    const mark = /^(?:["`]|\*\*)/.exec(padded)?.[0] ?? "";
    const markLength = padded.length > mark.length && padded.endsWith(mark) ? mark.length : 0;
    const text = padded.slice(markLength, padded.length - markLength);
    const from = start + at + markLength;
    if (text || !isAligned) cells.push({ text, start: from, end: from + text.length });
    at = end + separator.length;
  }
  return cells;
}

/** Returns the mention that a cell consists of, as in "Admin password" or "API key (prod)". */
function mentionInCell({ text, start, end }: Cell, mentions: Mention[]): Mention | undefined {
  if (text.length > 60 || !/^[^\s=:(]+(?: [^\s=:(]+){0,2}(?: ?\(.*\))?:?$/.test(text)) {
    return undefined;
  }
  return mentions.find((mention) =>
    mention.start >= start && mention.end <= end &&
    /^[`*]*(?: ?\(.*\))?:?$/.test(text.slice(mention.end - start))
  );
}

/**
 * Whether a name is next to a cell separator. Most texts have no such name, and are never split.
 */
function mayBeCell(text: string, { end, before, isAmbiguous }: Mention): boolean {
  const next = matchAt(
    /[`*":]{0,3}(?: ?\([^\n)]{1,30}\))?( {0,80}[|│\t]|[;,] ?| {2}|\r?\n|$)/y,
    text,
    end,
  );
  if (!next || (isAmbiguous && next[1] === ", ")) return false;
  return /[|│\t;,]| {2}/.test(next[1] || before.slice(-40)) ||
    /[|│\t;,].{0,40}$|\S {2}/.test(before);
}

interface Row {
  separator: string;
  cells: Cell[];
  /** For each cell, the secret's name that the cell consists of, if any. */
  names: (Mention | undefined)[];
  /** Whether a line of dashes follows, which makes this row the header for certain. */
  isUnderlined: boolean;
  /**
   * Whether the layout is too regular for prose or code, so that a plain word counts as a value.
   */
  isRegular: boolean;
}

/**
 * Returns the secrets to the right of a name: `| Password | fake1234 |`. A plain word counts only
 * if its column holds values, and not types or descriptions.
 */
function valuesInRow(row: Row, header: Row | undefined): [Mention, Cell][] {
  const column = row.names.findIndex(Boolean);
  const name = row.names[column];
  // An irregular line with these separators is a shell pipeline or a list of arguments.
  const isCode = !row.isRegular &&
    (row.separator === "|" || (row.separator === "," && row.cells.length > 2));
  if (!name || isCode) return [];
  const isPair = row.cells.filter(({ text }) => text).length === 2;
  const isList = /[,;]/.test(row.separator) && !isPair;
  return row.cells.flatMap((cell, at): [Mention, Cell][] => {
    if (at <= column || row.names[at]?.start === cell.start && !/\d/.test(cell.text)) return [];
    const title = header?.isUnderlined ? header.cells[at]?.text ?? "" : "";
    const holdsValues = /value|default|wert|val[oe]u?r|значение|[值値값]/i.test(title) ||
      (isPair &&
        !/type|desc|mean|source|stat|where|locat|stor|owner|purpose|note|use|rule/i.test(title));
    const isSecret = holdsValues && row.isRegular
      ? isPlausibleSecretOrWord(name, cell.text)
      : isPlausibleSecret(
        at === column + 1 && !isList ? name : { ...name, isAmbiguous: true },
        cell.text,
      );
    return isSecret ? [[name, cell]] : [];
  });
}

/**
 * Returns a row's secrets in the columns whose title names a secret:
 * "user,password\nalice,fake1234". A plain word in the first column needs an underlined header,
 * because that column may just be a list of field names.
 */
function valuesInColumns(
  cells: Cell[],
  { names, isUnderlined, isRegular }: Row,
): [Mention, Cell][] {
  return cells.flatMap((cell, at): [Mention, Cell][] => {
    const name = names[at];
    if (!name) return [];
    const isFirst = !cells.slice(0, at).some(({ text }) => text);
    const isSecret = isRegular && (isUnderlined || !isFirst)
      ? isPlausibleSecretOrWord(name, cell.text, 4)
      : isPlausibleSecret(name, cell.text);
    return isSecret ? [[name, cell]] : [];
  });
}

/** Whether a line is a table's horizontal rule, such as `|---|---|`. */
const isHorizontalRule = (line = ""): boolean =>
  /^[\s|:+=─┼├┤-]+$/.test(line) && /[-=─]{2}|:-|-:|\|-/.test(line);

/**
 * Reports the secrets in tables, in one pass over the lines. `header` is the first row of the
 * current table, and is reset when the separator or the number of cells changes. A line is split
 * into cells only if it is part of a table with a header, or contains a name.
 */
export function findInTables(text: string, mentions: Mention[], report: ReportSecret): void {
  const candidates = mentions.filter((mention) => mayBeCell(text, mention));
  if (candidates.length === 0) return;
  const lines = text.split("\n");
  let header: Row | undefined;
  let [end, nextCandidate] = [-1, 0];
  for (const [index, line] of lines.entries()) {
    const start = end + 1;
    end = start + line.length;
    const firstCandidate = nextCandidate;
    while ((candidates[nextCandidate]?.start ?? Infinity) < end) nextCandidate++;
    if (isHorizontalRule(line)) continue;
    const isUnderlined = !header?.isUnderlined && isHorizontalRule(lines[index + 1]);
    const separator = header && line.includes(header.separator)
      ? header.separator
      : separatorOf(line);
    if (separator !== header?.separator) header = undefined;
    if (
      !separator || line.length > MAX_ROW_LENGTH ||
      !(header || isUnderlined || firstCandidate < nextCandidate)
    ) continue;
    const cells = cellsOf(line, start, separator);
    if (!header?.isUnderlined && cells.length !== header?.cells.length) header = undefined;
    // On a line that also says "user", "login" or "email", "pass" means "password".
    const mentionsInLine = candidates.slice(
      firstCandidate,
      Math.min(nextCandidate, firstCandidate + 20),
    ).map((mention) =>
      /^p(?:ass|wd?)$/i.test(mention.name) && /user|login|email/i.test(line)
        ? { ...mention, name: "password", isAmbiguous: false }
        : mention
    );
    const isRegular = /[|│]/.test(separator)
      ? isUnderlined || !!header?.isUnderlined || line.trimStart()[0] === separator
      : separator !== "  " && !/^\s|[,;] |[,;]\s*$|[(){}=]/.test(line.replace(/"[^"]*"/g, "a"));
    const row = {
      separator,
      cells,
      names: cells.map((cell) => mentionInCell(cell, mentionsInLine)),
      isUnderlined,
      isRegular,
    };
    const inColumns = header && !isUnderlined ? valuesInColumns(cells, header) : [];
    const values = inColumns.length > 0 ? inColumns : valuesInRow(row, header);
    // In a header row, a plain word beside "Password" is another column title.
    for (const [mention, { start, end, text }] of values) {
      if (!isUnderlined || isPlausibleSecret(mention, text)) {
        report(start, end, `the value of ${mention.name}`);
      }
    }
    const hasTitles = row.names.some(Boolean) && cells.filter(({ text }) => text).length > 1 &&
      cells.every(({ text }) => text.length <= 40 && !/[/=]|\.\d|\d{3}/.test(text));
    if (isUnderlined || (!header && values.length === 0 && hasTitles)) header = row;
  }
}
