/** `deno task bench:sync [--build BUILD]`: how a sync's CPU time grows with the vault. */
import { parseArgs } from "node:util";
import { writeAtomic } from "../../src/system/files.ts";
import { script } from "../build/project.ts";
import { withScratch } from "../build/scratch.ts";
import { compare, type Job, withPeak } from "./speed/measure.ts";
import { makeSubject } from "./speed/subjects.ts";

const PROJECTS = [100, 300, 600];
const RECORDS_EACH = 5;
const SECONDS = 3;

const { values: flags } = parseArgs({
  args: Deno.args,
  options: { build: { type: "string", default: "launcher" } },
});

const record = (title: string): string =>
  `---\ntitle: ${title}\nupdated: 2026-01-01T00:00:00.000Z\n---\n\n${"Some words. ".repeat(30)}\n`;

function fillVault(vault: string, projects: number): void {
  writeAtomic(`${vault}/format`, "1\n");
  for (let n = 0; n < projects; n++) {
    const project = { id: `p${n}`, name: `p${n}`, remotes: [`example.com/p${n}`], roots: [] };
    writeAtomic(`${vault}/projects/p${n}/project.json`, JSON.stringify(project));
    for (let m = 0; m < RECORDS_EACH; m++) {
      writeAtomic(`${vault}/projects/p${n}/records/fact/f${m}.md`, record(`Fact ${m} of ${n}`));
    }
  }
}

/** The CPU milliseconds of a first sync, of one with an incoming file, and of one with nothing to do. */
function measure(executable: string, projects: number): Promise<number[]> {
  return withScratch((giver) =>
    withScratch(async (taker) => {
      const vault = `${giver.home}/.carryover/vault`;
      const args = ["sync", "--yes", "--remote", `${giver.root}/remote.git`];
      const sync = (expect: string): Job => ({ command: [executable, ...args], expect });
      await giver.run("git", ["init", "-q", "--bare", "remote.git"]);
      fillVault(vault, projects);
      let added = 0;
      const sendOne = async (): Promise<void> => {
        writeAtomic(`${vault}/projects/p0/records/fact/new${++added}.md`, record(`New ${added}`));
        await giver.run(executable, args);
      };
      await sendOne();
      const first = await withPeak(taker, { ...sync("came in"), verify: sendOne });
      const idle = { ...sync(": 0 files came in"), verify: sendOne };
      const { cpu, baseline } = await compare(taker, sync(": 1 file came in"), idle, SECONDS);
      return [first.cpu, cpu, baseline];
    })
  );
}

await script(() =>
  withScratch(async ({ root }) => {
    const { executable } = await makeSubject(flags.build, root);
    console.log("| Projects | First sync | One incoming record | Nothing new |");
    console.log(`${"| --- ".repeat(4)}|`);
    const costs: number[] = [];
    for (const projects of PROJECTS) {
      const times = await measure(executable, projects);
      console.log(`| ${[projects, ...times.map((ms) => (ms / 1000).toFixed(2))].join(" | ")} |`);
      costs.push((times[1] ?? NaN) / projects);
    }
    // Linear, if a project costs no more in the largest vault than in the smallest.
    return Number(!(Number(costs.at(-1)) <= Number(costs[0])));
  })
);
