/**
 * `deno task simulate`: runs the sync merge through randomly generated histories of a team, and
 * checks the invariants in `simulation/oracle.ts` for each history.
 */
import { Command } from "commander";
import { FAULTS } from "./simulation/faults.ts";
import { seedThatCatches, simulate } from "./simulation/history.ts";

const options = new Command("deno task simulate")
  .option("--histories <number>", "how many to run", Number, 10_000)
  .option("--first <seed>", "the first seed", Number, 1)
  .option("--show <seed>", "print each step of one history", Number)
  .option("--faults", "put each fault of earlier releases back, and find a history that catches it")
  .parse(Deno.args, { from: "user" })
  .opts<{ histories: number; first: number; show?: number; faults?: boolean }>();

let failures = 0;
if (options.faults) {
  for (const [name, fault] of Object.entries(FAULTS)) {
    const seed = await seedThatCatches(fault, options.first, options.histories);
    console.log(`${seed === undefined ? "NOT caught" : `caught at seed ${seed}`}: ${name}`);
    if (seed === undefined) failures++;
  }
} else {
  const isSingleHistory = options.show !== undefined;
  const [first, count] = isSingleHistory
    ? [options.show ?? 0, 1]
    : [options.first, options.histories];
  for (let seed = first; seed < first + count; seed++) {
    const violation = await simulate(seed, {}, isSingleHistory ? console.log : undefined);
    if (!violation) continue;
    failures++;
    console.log(
      `Seed ${seed}: ${isSingleHistory ? violation.message : violation.message.split("\n")[0]}`,
    );
  }
  console.log(`${count} histories, ${failures} broke a promise`);
}
Deno.exit(failures > 0 ? 1 : 0);
