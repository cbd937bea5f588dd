/** Formats terminal tables. `string-width` is slow to load, so import this module on demand. */
import stringWidth from "string-width";
import { sanitiseLine } from "../text/sanitise.ts";

/** Aligns the columns by display width, in which a CJK character or an emoji counts as two. */
export function formatTable(cells: string[][]): string {
  const rows = cells.map((row) =>
    row.map(sanitiseLine).map((text) => ({ text, width: stringWidth(text) }))
  );
  const widths =
    rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.width ?? 0))) ?? [];
  return rows.map((row) =>
    row.map(({ text, width }, column) => text + " ".repeat((widths[column] ?? width) - width))
      .join("  ").trimEnd()
  ).join("\n");
}
