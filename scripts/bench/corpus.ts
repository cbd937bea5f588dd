/** Generates synthetic benchmark data: transcripts, records, and messages for search to find. */
import { writeAtomic } from "../../src/system/files.ts";
import { DAY, isoTime, MINUTE } from "../../src/system/time.ts";

const VOCABULARY_SIZE = 50_000;
const MESSAGES_PER_SESSION = 100;
const SYLLABLES = [..."bdfgklmnprstvz"].flatMap((consonant) =>
  [..."aeiou"].map((vowel) => consonant + vowel)
);
const COMMON_WORDS = "the to and a of in is it that for this with".split(" ");

export interface WordSource {
  /** Returns the word with this frequency rank. Rank 0 is the most common word. */
  at(rank: number): string;
  /** Returns `amount` random words, each with a probability of about 1/rank (Zipf's law). */
  draw(amount: number): string;
}

/** Returns a seeded generator of made-up words. */
export function wordSource(seed: number): WordSource {
  const random = (): number => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const spell = (number: number): string =>
    (SYLLABLES[number % SYLLABLES.length] ?? "") +
    (number >= SYLLABLES.length ? spell(Math.floor(number / SYLLABLES.length)) : "k");
  const words = Array.from(
    { length: VOCABULARY_SIZE },
    (_, rank) => COMMON_WORDS[rank] ?? spell(rank),
  );
  const at = (rank: number): string => words[rank] ?? spell(rank);
  return {
    at,
    draw: (amount) =>
      Array.from({ length: amount }, () => at(Math.floor(VOCABULARY_SIZE ** random()) - 1)).join(
        " ",
      ),
  };
}

/** Returns one line of a transcript in Claude Code's format. */
export function transcriptLine(
  cwd: string,
  role: string,
  content: unknown,
  timeMs: number,
): string {
  const record = {
    type: role,
    uuid: crypto.randomUUID(),
    timestamp: isoTime(timeMs),
    cwd,
    gitBranch: "main",
    message: { role, content },
  };
  return `${JSON.stringify(record)}\n`;
}

/** Returns the two messages of a tool call, the call and its result, each as `[role, content]`. */
export function toolMessages(
  name: string,
  input: object,
  output = "",
  failed = false,
): [string, unknown][] {
  const id = crypto.randomUUID();
  return [
    ["assistant", [{ type: "tool_use", id, name, input }]],
    ["user", [{ type: "tool_result", tool_use_id: id, content: output, is_error: failed }]],
  ];
}

/** A search query, and the session that contains the message which the query should find. */
export interface PlantedAnswer {
  query: string;
  session: string;
}

/**
 * Writes transcripts with `messages` messages in total into `folder`, and returns 20 queries. Each
 * query's answer is planted as the 51st message of a session. Half of the queries have one rare
 * word among common words. The others have only words that occur in hundreds or thousands of
 * messages.
 */
export function writeTranscripts(folder: string, cwd: string, messages: number): PlantedAnswer[] {
  const words = wordSource(1);
  const sessions = messages / MESSAGES_PER_SESSION;
  const planted: PlantedAnswer[] = [];
  for (let session = 0; session < sessions; session++) {
    const startMs = Date.now() - DAY - (sessions - session) * 30 * MINUTE;
    const texts = Array.from({ length: MESSAGES_PER_SESSION }, () => words.draw(40));
    if (session % (sessions / 20) === 0) {
      const ranks = planted.length % 2
        ? [150, 400, 700, 1100, 1900]
        : [20, 45, 300, VOCABULARY_SIZE - 100];
      const query = ranks.map((rank) => words.at(rank + planted.length)).join(" ");
      texts[50] = `${words.draw(15)} ${query.split(" ").reverse().join(" the ")} ${words.draw(15)}`;
      planted.push({ query: `${query} ${words.draw(2)}`, session: `claude-s${session}` });
    }
    const lines = texts.map((text, index) =>
      transcriptLine(cwd, index % 2 ? "assistant" : "user", text, startMs + index * 1000)
    );
    writeAtomic(`${folder}/s${session}.jsonl`, lines.join(""));
  }
  return planted;
}

export interface WrittenRecord {
  id: string;
  title: string;
}

/**
 * Writes records directly into a project's vault folder, as a sync would. With `checkout`, also
 * creates the source files that the records' `paths` match.
 */
export function writeRecords(folder: string, count: number, checkout?: string): WrittenRecord[] {
  const words = wordSource(2);
  const kinds = [
    "trap",
    "trap",
    "trap",
    "decision",
    "decision",
    "decision",
    "fact",
    "fact",
    "preference",
    "plan",
  ];
  return Array.from({ length: count }, (_, index) => {
    const kind = kinds[index % kinds.length];
    const severity = index < 3 ? "critical" : index % 7 ? "medium" : "high";
    const time = isoTime(Date.now() - (index % 365) * DAY);
    const paths = index % 4 ? "" : `src/m${index}/**`;
    if (paths && checkout) writeAtomic(`${checkout}/src/m${index}/a.ts`, "");
    const [id, title] = [`${kind}-r${index}`, words.draw(6)];
    const frontMatter =
      `id: ${id}\nkind: ${kind}\ntitle: ${title}\nstatus: active\nseverity: ${severity}\n` +
      `paths: [${paths}]\ntags: []\ncreated: ${time}\nupdated: ${time}\norigin: agent\n`;
    writeAtomic(
      `${folder}/records/${kind}/r${index}.md`,
      `---\n${frontMatter}---\n\n${words.draw(40)}\n`,
    );
    return { id, title };
  });
}

/**
 * Writes a transcript of about `bytes` bytes. As in real transcripts, most of it is tool output.
 */
export function writeLongTranscript(path: string, cwd: string, bytes: number): void {
  const words = wordSource(3);
  const output = [{ type: "tool_result", tool_use_id: "t", content: words.draw(3000) }];
  using file = Deno.openSync(path, { write: true, create: true });
  for (let size = 0, timeMs = Date.now() - DAY; size < bytes; timeMs++) {
    size += file.writeSync(
      new TextEncoder().encode(
        transcriptLine(cwd, "user", timeMs % 10 ? output : words.draw(20), timeMs) +
          transcriptLine(cwd, "assistant", words.draw(40), timeMs),
      ),
    );
  }
}
