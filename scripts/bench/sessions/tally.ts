/** Counts the hits and misses of each measure, per project and in total. */
export interface Tally {
  /** Records one case. `example` describes the case in the list of misses. */
  count(measure: string, project: string, isHit: boolean, example: string): void;
  table(): string;
  /** Returns a TSV line for each miss, for a person to review. */
  misses(): string;
}

export function makeTally(): Tally {
  const rows: { measure: string; project: string; isHit: boolean; example: string }[] = [];
  const formatHitRate = (cases: typeof rows): string => {
    const hits = cases.filter(({ isHit }) => isHit).length;
    return cases.length === 0
      ? "none"
      : `${Math.round(100 * hits / cases.length)}% (${hits}/${cases.length})`;
  };
  return {
    count: (measure, project, isHit, example) =>
      void rows.push({ measure, project, isHit, example }),
    table() {
      const projects = [...new Set(rows.map(({ project }) => project))].sort();
      return [...Map.groupBy(rows, ({ measure }) => measure)].map(([measure, measureRows]) =>
        [
          `${measure}: ${formatHitRate(measureRows)}`,
          ...projects.map((name) =>
            `  ${name.padEnd(20)} ${
              formatHitRate(measureRows.filter(({ project }) => project === name))
            }`
          ),
        ].join("\n")
      ).join("\n");
    },
    misses: () =>
      rows.filter(({ isHit }) => !isHit)
        .map(({ measure, project, example }) =>
          `${measure}\t${project}\t${JSON.stringify(example)}\n`
        ).join(""),
  };
}
