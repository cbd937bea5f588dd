/** The table that `deno task bench` prints, and `docs/performance.md` holds. */

interface Row {
  label: string;
  /** The most that the launcher may take. */
  goal?: number;
  /** The most at ten times the size, as a multiple of the usual figure, if that is a goal. */
  growth?: number;
}

export const ROWS = {
  "gated": { label: "A tool hook with nothing to say, through the bridge", goal: 0.25 },
  "gated-after": { label: "The same after a shell command", goal: 0.25 },
  "pre-tool": { label: "`pre-tool` with a trap to show" },
  "post-tool": { label: "`post-tool` for a shell command, past the bridge" },
  "session-start": { label: "`session-start`", goal: 1.5 },
  "start-long": { label: "The same after a session of 200 MB", goal: 1.5 },
  "prompt": { label: "`prompt`, 12 words", goal: 2 },
  "stop": { label: "`stop`, one new turn", goal: 1.4 },
  "stop-long": { label: "The same on a 200 MB transcript", goal: 1.4 },
  "stop-command": { label: "`stop`, a turn with a shell command" },
  "search": { label: "`search`, 12 words", goal: 5, growth: 2 },
  "mcp": { label: "`mcp` to its first result, against `server-memory`", goal: 1 },
  "import": { label: "`import`, against a bare loop into FTS5", goal: 2 },
  "import-peak": { label: "Peak memory of `import`, MB", goal: 250 },
  "hook-peak": { label: "Peak memory of `prompt`, MB" },
  "install": { label: "`install --host all`, wall seconds", goal: 1 },
  "guard": { label: "The guard on 10,000 staged files, wall seconds", goal: 1 },
  "crowd": { label: "32 `stop` hooks at once on a new vault, wall seconds", goal: 1.5 },
  "crowd-stored": { label: "Of those 32 sessions, the fewest stored by their own hook" },
  "crowd-missed": { label: "The most that were not even queued", goal: 0 },
  "planted": { label: "Of 20 planted answers, those in the first five results" },
  "floor": { label: "The floor, ms of CPU" },
} satisfies Record<string, Row>;

export type RowName = keyof typeof ROWS;

export interface Column {
  build: string;
  scale: number;
  figures: Partial<Record<RowName, number>>;
}

const shown = (value: number): string =>
  value.toFixed(Number.isInteger(value) || value >= 30 ? 0 : value < 10 ? 2 : 1);

/** The first row is the heading. */
export function markdownTable(rows: string[][]): string {
  const table = [...rows];
  const widths = table[0]?.map((_, at) => Math.max(...table.map((row) => row[at]?.length ?? 0)));
  table.splice(1, 0, widths?.map((width) => "-".repeat(width)) ?? []);
  return table.map((row) =>
    `| ${row.map((cell, at) => cell.padEnd(widths?.[at] ?? 0)).join(" | ")} |`
  )
    .join("\n");
}

/** Markdown, with the launcher's missed goals in bold. */
export function renderTable(columns: Column[]): string {
  const usual = columns.find(({ build, scale }) => build === "launcher" && scale === 1);
  const rows = (Object.entries(ROWS) as [RowName, Row][])
    .filter(([name]) => columns.some(({ figures }) => name in figures))
    .map(([name, { label, goal, growth }]) => {
      const cells = columns.map(({ build, scale, figures: { [name]: value } }) => {
        if (value === undefined) return "";
        const most = growth && scale > 1 ? growth * (usual?.figures[name] ?? Infinity) : goal;
        const misses = build === "launcher" && Number(shown(value)) > (most ?? Infinity);
        return misses ? `**${shown(value)}**` : shown(value);
      });
      return [label, `${goal ?? ""}${growth ? `; ×${growth}` : ""}`, ...cells];
    });
  const heads = columns.map(({ build, scale }) => scale > 1 ? `${build}, ×${scale}` : build);
  return markdownTable([["Work", "Goal", ...heads], ...rows]);
}
