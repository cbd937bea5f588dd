/** Recall at a prompt, on model-labelled sets of coding prompts, through the real hook. */
import { ROOT } from "../build/project.ts";
import { LAUNCHER, type Scratch } from "../build/scratch.ts";

interface PromptSet {
  /** Kind, title, body, and the prompts that should bring the record up. */
  records: [string, string, string, string[]][];
  unrelated: string[];
}

export interface PromptScore {
  relevant: number;
  missed: string[];
  unrelated: number;
  disturbed: string[];
}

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
  const reply = (prompt: string): Promise<string> =>
    run(LAUNCHER, ["hook", "prompt", "--host", "claude"], {
      input: JSON.stringify({ cwd, prompt }),
    });
  const score: PromptScore = {
    relevant: 0,
    missed: [],
    unrelated: unrelated.length,
    disturbed: [],
  };
  for (const [index, [, , , prompts]] of records.entries()) {
    score.relevant += prompts.length;
    for (const prompt of prompts) {
      if (!(await reply(prompt)).includes(`[${ids[index]},`)) score.missed.push(prompt);
    }
  }
  for (const prompt of unrelated) if (await reply(prompt)) score.disturbed.push(prompt);
  return score;
}
