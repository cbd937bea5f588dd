/** The table that `deno task bench` prints, and that is copied into `docs/performance.md`. */

interface Row {
  label: string;
  /** The highest acceptable figure for the launcher build. */
  goal?: number;
  /** The same for the compat build. */
  compatGoal?: number;
  /** If set, the goal for the large vault, as a multiple of the figure for the usual vault. */
  maxGrowth?: number;
}

/**
 * The rows, by their names for `--only`. Unless a label says otherwise, a figure is CPU time as a
 * multiple of the floor, which is the time of an empty program.
 */
export const ROWS = {
  "gated": { label: "A tool hook with nothing to say, through the bridge", goal: 0.2 },
  "gated-after": { label: "The same after a shell command", goal: 0.2 },
  "pre-tool": { label: "`pre-tool` with a trap to show" },
  "post-tool": { label: "`post-tool` for a shell command, past the bridge" },
  "session-start": { label: "`session-start`", goal: 2.8 },
  "start-long": { label: "The same after a session of 200 MB", goal: 2.8 },
  "prompt": { label: "`prompt` of 12 words that recalls two records", goal: 2.4, compatGoal: 3.5 },
  "stop": { label: "`stop`, one new turn", goal: 2.4 },
  "stop-long": { label: "The same on a 200 MB transcript", goal: 2.4 },
  "stop-command": { label: "`stop`, a turn with a shell command", goal: 2.4 },
  "session-end": { label: "`session-end` after five such turns" },
  "start-unended": { label: "`session-start` after five such turns and no `session-end`" },
  "stop-memory": { label: "`stop` beside 100 unchanged notes in the host's memory" },
  "stop-note": { label: "The same after one note has changed" },
  "search": { label: "`search`, 12 words", goal: 5, maxGrowth: 2 },
  "mcp": { label: "`mcp` to its first result, against `server-memory`", goal: 1 },
  "import": { label: "`import`, against a bare loop into FTS5", goal: 3.5 },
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

const formatFigure = (value: number): string =>
  value.toFixed(Number.isInteger(value) || value >= 30 ? 0 : value < 10 ? 2 : 1);

/** Renders an aligned Markdown table. The first row is the header. */
export function markdownTable(rows: string[][]): string {
  const table = [...rows];
  const widths = table[0]?.map((_, column) =>
    Math.max(...table.map((row) => row[column]?.length ?? 0))
  );
  table.splice(1, 0, widths?.map((width) => "-".repeat(width)) ?? []);
  return table.map((row) =>
    `| ${row.map((cell, column) => cell.padEnd(widths?.[column] ?? 0)).join(" | ")} |`
  )
    .join("\n");
}

/** Renders the results as Markdown. A figure is bold if it misses its build's goal. */
export function renderTable(columns: Column[]): string {
  const usualColumn = columns.find(({ build, scale }) => build === "launcher" && scale === 1);
  const rows = (Object.entries(ROWS) as [RowName, Row][])
    .filter(([name]) => columns.some(({ figures }) => name in figures))
    .map(([name, { label, goal, compatGoal, maxGrowth }]) => {
      const cells = columns.map(({ build, scale, figures: { [name]: value } }) => {
        if (value === undefined) return "";
        const limit = maxGrowth && scale > 1
          ? maxGrowth * (usualColumn?.figures[name] ?? Infinity)
          : goal;
        const buildLimit = build === "launcher"
          ? limit
          : build === "compat"
          ? compatGoal
          : undefined;
        const missesGoal = Number(formatFigure(value)) > (buildLimit ?? Infinity);
        return missesGoal ? `**${formatFigure(value)}**` : formatFigure(value);
      });
      const goals = [goal, maxGrowth && `×${maxGrowth}`, compatGoal && `compat ${compatGoal}`];
      return [label, goals.filter((text) => text !== undefined).join("; "), ...cells];
    });
  const headers = columns.map(({ build, scale }) => scale > 1 ? `${build}, ×${scale}` : build);
  return markdownTable([["Work", "Goal", ...headers], ...rows]);
}
