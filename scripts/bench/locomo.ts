/** Search quality on LoCoMo (Maharana and others, 2024), through the executable's own import and search. */
import { listNames, writeAtomic } from "../../src/system/files.ts";
import { LAUNCHER, type Scratch } from "../build/scratch.ts";
import { transcriptLine } from "./corpus.ts";

interface Conversation {
  sessions: { number: number; date: string; turns: { speaker: string; text: string }[] }[];
  questions: { question: string; sessions: number[] }[];
}

/** "1:56 pm on 8 May, 2023" */
function timeOf(date: string): number {
  const [clock, day] = date.split(" on ");
  return Date.parse(`${day} ${clock} UTC`);
}

/** For each question, the place of the first evidence session among the distinct sessions found. */
async function ranksIn(
  { root, run, repository }: Scratch,
  name: string,
  { sessions, questions }: Conversation,
): Promise<number[]> {
  const cwd = await repository(name);
  for (const { number, date, turns } of sessions) {
    const lines = turns.map(({ speaker, text }, index) =>
      transcriptLine(
        cwd,
        index % 2 ? "assistant" : "user",
        `${speaker}: ${text}`,
        timeOf(date) + index * 1000,
      )
    );
    writeAtomic(`${root}/transcripts/${name}/${name}-${number}.jsonl`, lines.join(""));
  }
  await run(LAUNCHER, ["import", `${root}/transcripts/${name}`], { cwd });
  const ranks: number[] = [];
  for (const { question, sessions: evidence } of questions) {
    const { results } = JSON.parse(
      await run(LAUNCHER, ["search", "--json", "--", question], { cwd }),
    ) as { results: { session: string }[] };
    const found = [...new Set(results.map(({ session }) => Number(session.split("-").at(-1))))];
    ranks.push(found.findIndex((number) => evidence.includes(number)) + 1 || Infinity);
  }
  return ranks;
}

export async function measureLocomo(scratch: Scratch, folder: string): Promise<void> {
  const show = (name: string, ranks: number[]): void => {
    const share = (k: number): string =>
      (100 * ranks.filter((rank) => rank <= k).length / ranks.length).toFixed(1);
    console.log(
      `${name.padEnd(18)} ${String(ranks.length).padStart(4)} questions  hit@1 ${share(1)}  hit@5 ${
        share(5)
      }`,
    );
  };
  const all = await Promise.all(
    listNames(folder, ".json").sort().map(async (file) => {
      const ranks = await ranksIn(
        scratch,
        file.slice(0, -5),
        JSON.parse(Deno.readTextFileSync(`${folder}/${file}`)),
      );
      show(file.slice(0, -5), ranks);
      return ranks;
    }),
  );
  show("LoCoMo", all.flat());
}
