/** Warnings about records that are readable but have problems. */
import type { Environment } from "../../system/environment.ts";
import { recordPath } from "./files.ts";
import type { DamagedFile, RecordSummary } from "./record.ts";

/** Lists the records' ambiguous front matter, and file names that cannot be synced. */
export function warningsOf(env: Environment, records: RecordSummary[]): DamagedFile[] {
  return records.flatMap((record) => {
    const problems = record.doubts?.map(({ problem }) => problem) ?? [];
    if (/[/\\:]/.test(record.slug) || /\.(?:MD|Md|mD)$/.test(record.slug)) {
      problems.push(
        `it is read here, but synced only from records/${record.kind}/ itself, ` +
          "with a name that ends in .md and has no colon or backslash",
      );
    }
    return problems.map((problem) => ({ path: recordPath(env, record), problem }));
  });
}

/** Whether a record's `updated` date was ambiguous or unreadable. */
export function hasGuessedDate({ doubts = [] }: RecordSummary): boolean {
  return doubts.some(({ key }) => key === "updated");
}
