/**
 * `deno task bench:import [--build BUILD] [--only WORD]`: measures the time and memory of `import`
 * on large, synthetic copies of each host's session storage.
 */
import { parseArgs } from "node:util";
import { statOf, walkFiles } from "../../src/system/files.ts";
import { runScript } from "../build/project.ts";
import { withScratch } from "../build/scratch.ts";
import { timeWithPeakMemory } from "./speed/measure.ts";
import { makeSubject } from "./speed/subjects.ts";
import * as writers from "./stores/writers.ts";

const MAX_PEAK_MB = 250;
/** Growth counts as linear if four times the input takes at most this many times as long. */
const MAX_GROWTH = 5;

type Row = [
  name: string,
  write: (spec: writers.StoreSpec) => void,
  sessions: number,
  messages: number,
];

const ROWS: Row[] = [
  ["Cursor, 2,000 chats", writers.writeCursor, 2000, 40],
  ["Goose, 1,000 sessions", writers.writeGoose, 1000, 100],
  ["Goose, one session", writers.writeGoose, 1, 40_000],
  ["Zed, 1,000 threads", writers.writeZed, 1000, 20],
  ["Zed, one thread", writers.writeZed, 1, 4000],
  ["Aider, 1,000 sessions", writers.writeAider, 1000, 40],
  ["Roo, 1,000 tasks", writers.writeRoo, 1000, 20],
  ["Roo, one task", writers.writeRoo, 1, 4000],
  ["VS Code, one document", writers.writeVscodeDocument, 1, 2000],
  ["VS Code, one log", writers.writeVscodeLog, 1, 10_000],
  ["Continue, one document", writers.writeContinueDocument, 1, 4000],
  ["Codex, one compressed rollout", writers.writeCodex, 1, 16_000],
];

const { values: flags } = parseArgs({
  args: Deno.args,
  options: {
    build: { type: "string", default: "launcher" },
    only: { type: "string", default: "" },
  },
});

/** Writes `fraction` of a row's data and imports it twice. The second import has nothing to add. */
function measureImport(
  executable: string,
  [, write, allSessions, allMessages]: Row,
  fraction: number,
): Promise<{ diskBytes: number; cpuMs: number; peakMb: number; reimportCpuMs: number }> {
  return withScratch(async (scratch) => {
    const cwd = await scratch.repository("shop");
    const sessions = Math.ceil(allSessions * fraction);
    const messages = allSessions > 1 ? allMessages : allMessages * fraction;
    write({ home: scratch.home, cwd, sessions, messages });
    const diskBytes = [...walkFiles(scratch.root)].reduce(
      (sum, path) => sum + (statOf(path)?.size ?? 0),
      0,
    );
    const run = (entries: number) =>
      timeWithPeakMemory(scratch, {
        command: [executable, "import"],
        cwd,
        expectedOutput: `: ${entries} new entr`,
      });
    const { cpuMs, peakMb } = await run(sessions * messages);
    const reimport = await run(0);
    return {
      diskBytes,
      cpuMs,
      peakMb: Math.max(peakMb, reimport.peakMb),
      reimportCpuMs: reimport.cpuMs,
    };
  });
}

await runScript(() =>
  withScratch(async ({ root }) => {
    const { executable } = await makeSubject(flags.build, root);
    console.log(
      "| Store | Messages | MB on disk | CPU seconds | Against a quarter | Again | Peak MB |",
    );
    console.log(`${"| --- ".repeat(7)}|`);
    let hasMissedGoal = false;
    for (const row of ROWS.filter(([name]) => name.includes(flags.only))) {
      const quarter = await measureImport(executable, row, 1 / 4);
      const { diskBytes, cpuMs, peakMb, reimportCpuMs } = await measureImport(executable, row, 1);
      const growth = cpuMs / quarter.cpuMs;
      const [name, , sessions, messages] = row;
      const seconds = [cpuMs / 1000, growth, reimportCpuMs / 1000].map((value) => value.toFixed(1));
      const cells = [
        name,
        sessions * messages,
        Math.round(diskBytes / 1e6),
        ...seconds,
        Math.round(peakMb),
      ];
      console.log(`| ${cells.join(" | ")} |`);
      hasMissedGoal ||= peakMb > MAX_PEAK_MB || growth > MAX_GROWTH;
    }
    return Number(hasMissedGoal);
  })
);
