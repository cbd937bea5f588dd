/**
 * Measures how often the real `prompt` hook recalls the right record, on sets of coding prompts
 * that a model has labelled.
 */
import { ROOT } from "../build/project.ts";
import { LAUNCHER, type Scratch } from "../build/scratch.ts";

interface PromptSet {
  /** Each record's kind, title and body, and the prompts that should recall the record. */
  records: [string, string, string, string[]][];
  /** Prompts that should recall nothing. */
  unrelated: string[];
}

export interface PromptScore {
  /** The number of prompts that should recall a record. */
  relevant: number;
  /** The relevant prompts that did not recall their record. */
  missed: string[];
  /** The number of prompts that should recall nothing. */
  unrelated: number;
  /** The unrelated prompts for which the hook printed something. */
  falsePositives: string[];
}

/** Saves the records of `tests/fixtures/prompts/<set>.json`, and runs the hook on each prompt. */
export async function scorePrompts(
  { run, repository }: Scratch,
  set: string,
): Promise<PromptScore> {
  const { records, unrelated }: PromptSet = JSON.parse(
    Deno.readTextFileSync(`${ROOT}/tests/fixtures/prompts/${set}.json`),
  );
  const cwd = await repository(set);
  const ids: string[] = [];
  for (const [kind, title, body] of records) {
    ids.push(
      JSON.parse(
        await run(LAUNCHER, [
          "remember",
          "--json",
          "--kind",
          kind,
          "--title",
          title,
          "--body",
          body,
        ], { cwd }),
      ).id,
    );
  }
  const runHook = (prompt: string): Promise<string> =>
    run(LAUNCHER, ["hook", "prompt", "--host", "claude"], {
      input: JSON.stringify({ cwd, prompt }),
    });
  const score: PromptScore = {
    relevant: 0,
    missed: [],
    unrelated: unrelated.length,
    falsePositives: [],
  };
  for (const [index, [, , , prompts]] of records.entries()) {
    score.relevant += prompts.length;
    for (const prompt of prompts) {
      if (!(await runHook(prompt)).includes(`[${ids[index]},`)) score.missed.push(prompt);
    }
  }
  for (const prompt of unrelated) if (await runHook(prompt)) score.falsePositives.push(prompt);
  return score;
}
