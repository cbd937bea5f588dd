/** `deno task bench [--build A,B] [--size usual|large] [--only ROW,ROW] [--seconds N]` */
import { parseArgs } from "node:util";
import { removeTree, statOf } from "../../src/system/files.ts";
import { toolCallInput } from "../build/mcp_input.ts";
import { npmModules } from "../build/npm.ts";
import { ROOT, script } from "../build/project.ts";
import { type Scratch, withScratch } from "../build/scratch.ts";
import { type Planted, writeLongTranscript, writeRecords, writeTranscripts } from "./corpus.ts";
import { crowdOfHooks, guardMany, installAll } from "./speed/chores.ts";
import { hookJobs } from "./speed/hooks.ts";
import { compare, type Job, type Measured, withPeak } from "./speed/measure.ts";
import { makeSubjects, type Subject } from "./speed/subjects.ts";
import { type Column, renderTable, type RowName, ROWS } from "./speed/table.ts";

const SCALES = new Map([["usual", 1], ["large", 10]]);
const PEER = "@modelcontextprotocol/server-memory";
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
const wanted = (row: RowName): boolean => rows.includes(row);
const progress = (text: string): void =>
  console.error(`${(performance.now() / 1000).toFixed(0).padStart(4)} s  ${text}`);

/** One size's project, with the transcripts to import. */
interface Site {
  scratch: Scratch;
  cwd: string;
  scale: number;
  planted: Planted[];
}

type Figures = Column["figures"];

/** Fills an empty home, and times the import. */
async function fillVault({ scratch, cwd, scale }: Site, { executable }: Subject): Promise<Figures> {
  const { root, home, run } = scratch;
  removeTree(`${home}/.carryover`);
  removeTree(`${root}/bare.db`);
  const { cpu, peak } = await withPeak(scratch, {
    command: [executable, "import", `${root}/transcripts`, "--host", "claude"],
  });
  const { memory } = JSON.parse(await run(executable, ["project", "--json"], { cwd }));
  writeRecords(memory, 1000 * scale, cwd);
  const hasLong = scale === 1 && wanted("stop-long");
  await run(executable, [
    "import",
    `${root}/short.jsonl`,
    ...hasLong ? [`${root}/long.jsonl`] : [],
  ]);
  if (scale > 1 || !wanted("import")) return { "import-peak": peak };
  const loop = [
    `${ROOT}/scripts/bench/speed/bare_import.ts`,
    `${root}/transcripts`,
    `${root}/bare.db`,
  ];
  const bare = await withPeak(scratch, {
    command: [Deno.execPath(), "run", "-A", "--no-config", ...loop],
  });
  return { "import": cpu / bare.cpu, "import-peak": peak };
}

async function countPlanted({ scratch, cwd, planted }: Site, executable: string): Promise<number> {
  let found = 0;
  for (const { query, session } of planted) {
    const args = ["search", query, "--json", "--limit", "5"];
    const { results } = JSON.parse(await scratch.run(executable, args, { cwd }));
    found += Number(results.some(({ id }: { id: string }) => id === `${session}:51`));
  }
  return found;
}

async function measure(site: Site, subject: Subject): Promise<Figures> {
  const { scratch, cwd, scale } = site;
  const { executable } = subject;
  const figures: Figures = {};
  const time = async (row: RowName, job: Job, baseline?: Job): Promise<Measured> => {
    const floor = { command: [subject.floor] };
    const measured = await compare(scratch, job, baseline ?? floor, Number(flags.seconds));
    if (!baseline) figures.floor ??= measured.baseline;
    progress(`${row}: ${measured.cpu.toFixed(1)} ms against ${measured.baseline.toFixed(1)}`);
    return measured;
  };
  const install = ["install", "--host", "claude", "--scope", "global", "--apply", "--yes"];
  await scratch.run(executable, install);
  // The records were written by hand, and no command has seen them yet.
  await scratch.run(executable, ["search", "the"], { cwd });
  if (wanted("planted")) figures.planted = await countPlanted(site, executable);
  const jobs = hookJobs(scratch, executable, cwd);
  // The weekly round of pruning would otherwise fall on whichever row comes first.
  do await withPeak(scratch, jobs["session-start"]); while (
    statOf(`${scratch.home}/.carryover/state/pruning.json`)?.size
  );
  for (const [row, job] of Object.entries(jobs) as [RowName, Job][]) {
    if (!wanted(row) || (row.endsWith("-long") && scale > 1)) continue;
    figures[row] = (await time(row, job)).ratio;
  }
  if (wanted("hook-peak")) figures["hook-peak"] = (await withPeak(scratch, jobs.prompt)).peak;
  if (wanted("mcp")) {
    const call = (command: string[], tool: string): Job => ({
      command,
      cwd,
      expect: '"content"',
      prepare: () => toolCallInput("bench", tool, {}),
    });
    const peer = `${await npmModules("server-memory", `${PEER}@2026.8.31`)}/${PEER}/dist/index.js`;
    const ours = call([executable, "mcp"], "brief");
    figures.mcp = (await time("mcp", ours, call(["node", peer], "read_graph"))).ratio;
  }
  if (scale > 1) return figures;
  if (wanted("install")) {
    figures.install = (await time("install", installAll(scratch, executable))).wall / 1000;
  }
  if (wanted("guard")) {
    figures.guard = (await time("guard", await guardMany(scratch, executable))).wall / 1000;
  }
  if (wanted("crowd")) {
    const { seconds, stored, missed } = await crowdOfHooks(scratch, subject);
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
  writeLongTranscript(`${root}/short.jsonl`, cwd, 100_000);
  if (scale === 1 && wanted("stop-long")) writeLongTranscript(`${root}/long.jsonl`, cwd, 2e8);
  const site = { scratch, cwd, scale, planted };
  const columns: Column[] = [];
  for (const [at, subject] of subjects.entries()) {
    progress(`${subject.name}, ×${scale}`);
    // A second import of the large vault would take too long.
    const shares = scale > 1 && subject.isOurs && subjects[at - 1]?.isOurs;
    const imported = shares ? {} : await fillVault(site, subject);
    progress("imported");
    const figures = { ...imported, ...await measure(site, subject) };
    columns.push({ build: subject.name, scale, figures });
  }
  return columns;
}

await script(() =>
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
