/** Runs the merge through generated histories of a team, and checks its promises after each. */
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
  const isOne = options.show !== undefined;
  const [first, amount] = isOne ? [options.show ?? 0, 1] : [options.first, options.histories];
  for (let seed = first; seed < first + amount; seed++) {
    const violation = await simulate(seed, {}, isOne ? console.log : undefined);
    if (!violation) continue;
    failures++;
    console.log(`Seed ${seed}: ${isOne ? violation.message : violation.message.split("\n")[0]}`);
  }
  console.log(`${amount} histories, ${failures} broke a promise`);
}
Deno.exit(failures > 0 ? 1 : 0);
