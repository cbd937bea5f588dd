/**
 * Measures search quality on the LoCoMo data set of long conversations (Maharana and others, 2024),
 * using the executable's `import` and `search` commands.
 */
import { listNames, writeAtomic } from "../../src/system/files.ts";
import { LAUNCHER, type Scratch } from "../build/scratch.ts";
import { transcriptLine } from "./corpus.ts";

interface Conversation {
  sessions: { number: number; date: string; turns: { speaker: string; text: string }[] }[];
  questions: { question: string; sessions: number[] }[];
}

/** Parses a date such as "1:56 pm on 8 May, 2023" into epoch milliseconds. */
function parseDate(date: string): number {
  const [clock, day] = date.split(" on ");
  return Date.parse(`${day} ${clock} UTC`);
}

/**
 * Imports a conversation and searches for each of its questions. Returns, for each question, the
 * 1-based rank of the first session that contains the answer, or `Infinity` if none was found.
 */
async function answerRanks(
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
        parseDate(date) + index * 1000,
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
    const foundSessions = [
      ...new Set(results.map(({ session }) => Number(session.split("-").at(-1)))),
    ];
    ranks.push(foundSessions.findIndex((number) => evidence.includes(number)) + 1 || Infinity);
  }
  return ranks;
}

/** Prints hit@1 and hit@5 for each conversation file in `folder`, and for all of them together. */
export async function measureLocomo(scratch: Scratch, folder: string): Promise<void> {
  const printScores = (name: string, ranks: number[]): void => {
    const hitPercent = (k: number): string =>
      (100 * ranks.filter((rank) => rank <= k).length / ranks.length).toFixed(1);
    console.log(
      `${name.padEnd(18)} ${String(ranks.length).padStart(4)} questions  hit@1 ${
        hitPercent(1)
      }  hit@5 ${hitPercent(5)}`,
    );
  };
  const ranksByFile = await Promise.all(
    listNames(folder, ".json").sort().map(async (file) => {
      const ranks = await answerRanks(
        scratch,
        file.slice(0, -5),
        JSON.parse(Deno.readTextFileSync(`${folder}/${file}`)),
      );
      printScores(file.slice(0, -5), ranks);
      return ranks;
    }),
  );
  printScores("LoCoMo", ranksByFile.flat());
}
