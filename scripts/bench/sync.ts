/** `deno task bench:sync [--build BUILD]`: how a sync's CPU time grows with the vault. */
import { parseArgs } from "node:util";
import { writeAtomic } from "../../src/system/files.ts";
import { runScript } from "../build/project.ts";
import { withScratch } from "../build/scratch.ts";
import { compareWithBaseline, type Job, timeWithPeakMemory } from "./speed/measure.ts";
import { makeSubject } from "./speed/subjects.ts";

const PROJECT_COUNTS = [100, 300, 600];
const RECORDS_PER_PROJECT = 5;
const MEASURE_SECONDS = 3;

const { values: flags } = parseArgs({
  args: Deno.args,
  options: { build: { type: "string", default: "launcher" } },
});

const recordText = (title: string): string =>
  `---\ntitle: ${title}\nupdated: 2026-01-01T00:00:00.000Z\n---\n\n${"Some words. ".repeat(30)}\n`;

function fillVault(vault: string, projects: number): void {
  writeAtomic(`${vault}/format`, "1\n");
  for (let n = 0; n < projects; n++) {
    const project = { id: `p${n}`, name: `p${n}`, remotes: [`example.com/p${n}`], roots: [] };
    writeAtomic(`${vault}/projects/p${n}/project.json`, JSON.stringify(project));
    for (let m = 0; m < RECORDS_PER_PROJECT; m++) {
      writeAtomic(`${vault}/projects/p${n}/records/fact/f${m}.md`, recordText(`Fact ${m} of ${n}`));
    }
  }
}

/**
 * Returns the CPU milliseconds of three syncs: the first sync, a sync with one incoming file, and a
 * sync with nothing to do.
 */
function measureSyncs(executable: string, projects: number): Promise<number[]> {
  return withScratch((sender) =>
    withScratch(async (receiver) => {
      const vault = `${sender.home}/.carryover/vault`;
      const args = ["sync", "--yes", "--remote", `${sender.root}/remote.git`];
      const syncJob = (expectedOutput: string): Job => ({
        command: [executable, ...args],
        expectedOutput,
      });
      await sender.run("git", ["init", "-q", "--bare", "remote.git"]);
      fillVault(vault, projects);
      let added = 0;
      const sendNewRecord = async (): Promise<void> => {
        writeAtomic(
          `${vault}/projects/p0/records/fact/new${++added}.md`,
          recordText(`New ${added}`),
        );
        await sender.run(executable, args);
      };
      await sendNewRecord();
      const first = await timeWithPeakMemory(receiver, {
        ...syncJob("; received "),
        verify: sendNewRecord,
      });
      const idle = { ...syncJob("received nothing"), verify: sendNewRecord };
      const { cpuMs, baselineCpuMs } = await compareWithBaseline(
        receiver,
        syncJob("received 1 fact"),
        idle,
        MEASURE_SECONDS,
      );
      return [first.cpuMs, cpuMs, baselineCpuMs];
    })
  );
}

await runScript(() =>
  withScratch(async ({ root }) => {
    const { executable } = await makeSubject(flags.build, root);
    console.log("| Projects | First sync | One incoming record | Nothing new |");
    console.log(`${"| --- ".repeat(4)}|`);
    const msPerProject: number[] = [];
    for (const projects of PROJECT_COUNTS) {
      const times = await measureSyncs(executable, projects);
      console.log(`| ${[projects, ...times.map((ms) => (ms / 1000).toFixed(2))].join(" | ")} |`);
      msPerProject.push((times[1] ?? NaN) / projects);
    }
    // Fail unless growth is linear: a project must cost no more in the largest vault than in the
    // smallest.
    return Number(!(Number(msPerProject.at(-1)) <= Number(msPerProject[0])));
  })
);
