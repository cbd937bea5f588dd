/** `deno task bench:recall [LOCOMO_FOLDER]`: how often recall and search find what they should. */
import { runScript } from "../build/project.ts";
import { withScratch } from "../build/scratch.ts";
import { measureLocomo } from "./locomo.ts";
import { scorePrompts } from "./prompts.ts";

await runScript(() =>
  withScratch(async (scratch) => {
    for (const set of ["tuning", "held-out"]) {
      const { relevant, missed, unrelated, falsePositives } = await scorePrompts(scratch, set);
      console.log(
        `prompts, ${set}: ${
          relevant - missed.length
        } of ${relevant} got their record; ${falsePositives.length} of ${unrelated} unrelated got anything`,
      );
    }
    const folder = Deno.args[0];
    if (folder) await measureLocomo(scratch, folder);
    else console.log("To measure search, give a folder with LoCoMo: see docs/quality.md.");
  })
);
