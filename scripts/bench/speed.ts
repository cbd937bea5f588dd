/**
 * `deno task bench [--build A,B] [--size usual|large] [--only ROW,ROW] [--seconds N]`
 *
 * Times hooks and commands on a synthetic vault, and prints the table for `docs/performance.md`.
 * Exits with 1 if search misses a planted answer, or concurrent hooks lose a session.
 */
import { parseArgs } from "node:util";
import { removeTree, statOf } from "../../src/system/files.ts";
import { toolCallInput } from "../build/mcp_input.ts";
import { installNpmPackage } from "../build/npm.ts";
import { ROOT, runScript } from "../build/project.ts";
import { type Scratch, withScratch } from "../build/scratch.ts";
import {
  type PlantedAnswer,
  writeLongTranscript,
  writeRecords,
  writeTranscripts,
  type WrittenRecord,
} from "./corpus.ts";
import { guardJob, installAllJob, measureConcurrentHooks } from "./speed/fixed_cost_jobs.ts";
import { hookJobs, writeHostNotes } from "./speed/hooks.ts";
import {
  compareWithBaseline,
  type Comparison,
  type Job,
  timeWithPeakMemory,
} from "./speed/measure.ts";
import { makeSubjects, type Subject } from "./speed/subjects.ts";
import { type Column, renderTable, type RowName, ROWS } from "./speed/table.ts";

/** The vault's size for each `--size`, as a multiple of 100,000 messages and 1,000 records. */
const SCALES = new Map([["usual", 1], ["large", 10]]);
const REFERENCE_SERVER = "@modelcontextprotocol/server-memory";
const { values: flags } = parseArgs({
  args: Deno.args,
  options: {
    build: { type: "string", default: "launcher,compat" },
    size: { type: "string", default: "usual,large" },
    only: { type: "string", default: Object.keys(ROWS).join() },
    seconds: { type: "string", default: "2.5" },
  },
});
const rows = flags.only.replace("start-long", "stop-long,start-long").split(",");
const isWanted = (row: RowName): boolean => rows.includes(row);
const logProgress = (text: string): void =>
  console.error(`${(performance.now() / 1000).toFixed(0).padStart(4)} s  ${text}`);

/** The generated project for one vault size. */
interface BenchProject {
  scratch: Scratch;
  cwd: string;
  scale: number;
  planted: PlantedAnswer[];
  /** Set by `fillVault`. */
  records: WrittenRecord[];
}

type Figures = Column["figures"];

/** Rebuilds the vault from nothing, and returns the time and memory figures for `import`. */
async function fillVault(project: BenchProject, { executable }: Subject): Promise<Figures> {
  const { scratch, cwd, scale } = project;
  const { root, home, run } = scratch;
  removeTree(`${home}/.carryover`);
  removeTree(`${root}/bare.db`);
  // The `stop` jobs append to this transcript, so each build starts with a new one.
  removeTree(`${root}/short.jsonl`);
  writeLongTranscript(`${root}/short.jsonl`, cwd, 100_000);
  const { cpuMs, peakMb } = await timeWithPeakMemory(scratch, {
    command: [executable, "import", `${root}/transcripts`, "--host", "claude"],
  });
  const { memory } = JSON.parse(await run(executable, ["project", "--json"], { cwd }));
  project.records = writeRecords(memory, 1000 * scale, cwd);
  const hasLongSession = scale === 1 && isWanted("stop-long");
  await run(executable, [
    "import",
    `${root}/short.jsonl`,
    ...hasLongSession ? [`${root}/long.jsonl`] : [],
  ]);
  if (scale > 1 || !isWanted("import")) return { "import-peak": peakMb };
  const bareImportArgs = [
    `${ROOT}/scripts/bench/speed/bare_import.ts`,
    `${root}/transcripts`,
    `${root}/bare.db`,
  ];
  const bare = await timeWithPeakMemory(scratch, {
    command: [Deno.execPath(), "run", "-A", "--no-config", ...bareImportArgs],
  });
  return { "import": cpuMs / bare.cpuMs, "import-peak": peakMb };
}

/** Returns how many of the planted answers appear in the first five search results. */
async function countPlantedFound(
  { scratch, cwd, planted }: BenchProject,
  executable: string,
): Promise<number> {
  let foundCount = 0;
  for (const { query, session } of planted) {
    const args = ["search", query, "--json", "--limit", "5"];
    const { results } = JSON.parse(await scratch.run(executable, args, { cwd }));
    foundCount += Number(results.some(({ id }: { id: string }) => id === `${session}:51`));
  }
  return foundCount;
}

async function measureSubject(project: BenchProject, subject: Subject): Promise<Figures> {
  const { scratch, cwd, scale } = project;
  const { executable } = subject;
  const figures: Figures = {};
  const timeRow = async (row: RowName, job: Job, baseline?: Job): Promise<Comparison> => {
    const floor = { command: [subject.emptyProgram] };
    const measured = await compareWithBaseline(
      scratch,
      job,
      baseline ?? floor,
      Number(flags.seconds),
    );
    if (!baseline) figures.floor ??= measured.baselineCpuMs;
    logProgress(
      `${row}: ${measured.cpuMs.toFixed(1)} ms against ${measured.baselineCpuMs.toFixed(1)}`,
    );
    return measured;
  };
  const install = ["install", "--host", "claude", "--scope", "global", "--apply", "--yes"];
  await scratch.run(executable, install);
  // The records were written directly to disk, so run one untimed search to index them.
  await scratch.run(executable, ["search", "anything"], { cwd });
  if (isWanted("planted")) figures.planted = await countPlantedFound(project, executable);
  const jobs = hookJobs(scratch, executable, cwd, project.records);
  // Let the weekly pruning finish now. Otherwise its cost would be added to the first row.
  do await timeWithPeakMemory(scratch, jobs["session-start"]); while (
    statOf(`${scratch.home}/.carryover/state/pruning.json`)?.size
  );
  for (const [row, job] of Object.entries(jobs) as [RowName, Job][]) {
    if (!isWanted(row) || (row.endsWith("-long") && scale > 1)) continue;
    if (row === "stop-memory" || row === "stop-note") {
      writeHostNotes(scratch.home, cwd, 100);
      await scratch.run(executable, ["import", "--host", "claude"], { cwd });
    }
    figures[row] = (await timeRow(row, job)).ratio;
  }
  if (isWanted("hook-peak")) {
    figures["hook-peak"] = (await timeWithPeakMemory(scratch, jobs.prompt)).peakMb;
  }
  if (isWanted("mcp")) {
    const toolCallJob = (command: string[], tool: string): Job => ({
      command,
      cwd,
      expectedOutput: '"content"',
      prepare: () => toolCallInput("bench", tool, {}),
    });
    const referenceServer = `${await installNpmPackage(
      "server-memory",
      `${REFERENCE_SERVER}@2026.8.31`,
    )}/${REFERENCE_SERVER}/dist/index.js`;
    const carryoverJob = toolCallJob([executable, "mcp"], "brief");
    figures.mcp =
      (await timeRow("mcp", carryoverJob, toolCallJob(["node", referenceServer], "read_graph")))
        .ratio;
  }
  if (scale > 1) return figures;
  if (isWanted("install")) {
    figures.install = (await timeRow("install", installAllJob(scratch, executable))).wallMs / 1000;
  }
  if (isWanted("guard")) {
    figures.guard = (await timeRow("guard", await guardJob(scratch, executable))).wallMs / 1000;
  }
  if (isWanted("crowd")) {
    const { seconds, stored, missed } = await measureConcurrentHooks(scratch, subject);
    Object.assign(figures, { "crowd": seconds, "crowd-stored": stored, "crowd-missed": missed });
  }
  return figures;
}

async function measureSize(
  scratch: Scratch,
  scale: number,
  subjects: Subject[],
): Promise<Column[]> {
  const { root } = scratch;
  const cwd = await scratch.repository("shop");
  const planted = writeTranscripts(`${root}/transcripts`, cwd, 100_000 * scale);
  if (scale === 1 && isWanted("stop-long")) writeLongTranscript(`${root}/long.jsonl`, cwd, 2e8);
  const project = { scratch, cwd, scale, planted, records: [] };
  const columns: Column[] = [];
  for (const [index, subject] of subjects.entries()) {
    logProgress(`${subject.name}, ×${scale}`);
    // Importing the large vault twice would take too long, so builds of this checkout share it.
    const reusesVault = scale > 1 && subject.isFromThisCheckout &&
      subjects[index - 1]?.isFromThisCheckout;
    const importFigures = reusesVault ? {} : await fillVault(project, subject);
    logProgress("imported");
    const figures = { ...importFigures, ...await measureSubject(project, subject) };
    columns.push({ build: subject.name, scale, figures });
  }
  return columns;
}

await runScript(() =>
  withScratch(async ({ root }) => {
    const unknown = rows.find((row) => !(row in ROWS)) ??
      flags.size.split(",").find((size) => !SCALES.has(size));
    if (unknown !== undefined) {
      throw new Error(
        `"${unknown}" is not usual, large, or one of ${Object.keys(ROWS).join(", ")}`,
      );
    }
    const names = flags.build.split(",");
    const subjects = await makeSubjects(names, root);
    const columns: Column[] = [];
    for (const size of flags.size.split(",")) {
      const scale = SCALES.get(size) ?? 1;
      columns.push(...await withScratch((scratch) => measureSize(scratch, scale, subjects)));
    }
    columns.sort((a, b) => names.indexOf(a.build) - names.indexOf(b.build));
    console.log(renderTable(columns));
    return Number(
      columns.some(({ figures }) => (figures.planted ?? 20) < 20 || figures["crowd-missed"]),
    );
  })
);
