/** The tables that `deno task bench:turns` prints. Each list of figures has one entry per build. */
import { markdownTable } from "../speed/table.ts";
import { type BytesByPart, type Part, PARTS, sum } from "./context.ts";

/** The CPU time of one event. `row` is the table row's label. */
export interface EventCost {
  row: string;
  project: string;
  cpuMs: number[];
}

/** The builds after the first also get their time as a share of the first build's. */
export function cpuTable(costs: EventCost[], builds: string[]): string {
  const tableRow = ([label, group]: [string, EventCost[]]): string[] => {
    const means = builds.map((_, index) =>
      sum(group.map(({ cpuMs }) => cpuMs[index] ?? 0)) / group.length
    );
    const [first = 0, ...others] = means;
    const shares = others.map((mean) => first > 0 ? (mean / first).toFixed(2) : "");
    return [label, String(group.length), ...means.map((mean) => mean.toFixed(1)), ...shares];
  };
  const shareHeaders = builds.slice(1).map((build) => `${build}, as a share of the first`);
  return markdownTable([
    ["Mean ms of CPU", "Events", ...builds, ...shareHeaders],
    ...[...Map.groupBy(costs, ({ row }) => row)].map(tableRow),
    tableRow(["All", costs]),
    ...[...Map.groupBy(costs, ({ project }) => `All in ${project}`)].map(tableRow),
  ]);
}

/** Returns the smallest value that at least `share` of the values do not exceed. */
function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? 0;
}

/** `sessions` has each session's bytes, for each build. */
export function contextTable(sessions: BytesByPart[][], builds: string[]): string {
  const tableRow = (label: string, parts: Part[]): string[] => [
    label,
    ...builds.flatMap((_, index) => {
      const sizes = sessions.map((bytes) => sum(parts.map((part) => bytes[index]?.[part] ?? 0)));
      return [percentile(sizes, 0.5), percentile(sizes, 0.9)].map(String);
    }),
  ];
  const parts = Object.keys(PARTS) as Part[];
  return markdownTable([
    [
      `Bytes added to a session, over ${sessions.length} sessions`,
      ...builds.flatMap((build) => [`${build}, median`, "90th percentile"]),
    ],
    ...parts.map((part) => tableRow(PARTS[part], [part])),
    tableRow("All", parts),
  ]);
}
