/** A made-up project of a given size: transcripts, records, and answers planted among them. */
import { writeAtomic } from "../../src/system/files.ts";
import { DAY, isoTime, MINUTE } from "../../src/system/time.ts";

const VOCABULARY = 50_000;
const SESSION_LENGTH = 100;
const SYLLABLES = [..."bdfgklmnprstvz"].flatMap((consonant) =>
  [..."aeiou"].map((vowel) => consonant + vowel)
);
const COMMONEST = "the to and a of in is it that for this with".split(" ");

export interface Words {
  /** A word of this rank, from 0 for the commonest. */
  at(rank: number): string;
  /** Words whose frequency falls as one over their rank. */
  draw(amount: number): string;
}

export function wordSource(seed: number): Words {
  const random = (): number => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const spell = (number: number): string =>
    (SYLLABLES[number % SYLLABLES.length] ?? "") +
    (number >= SYLLABLES.length ? spell(Math.floor(number / SYLLABLES.length)) : "k");
  const words = Array.from({ length: VOCABULARY }, (_, rank) => COMMONEST[rank] ?? spell(rank));
  const at = (rank: number): string => words[rank] ?? spell(rank);
  return {
    at,
    draw: (amount) =>
      Array.from({ length: amount }, () => at(Math.floor(VOCABULARY ** random()) - 1)).join(" "),
  };
}

/** One line of a transcript in Claude Code's format. */
export function transcriptLine(cwd: string, role: string, content: unknown, at: number): string {
  const record = {
    type: role,
    uuid: crypto.randomUUID(),
    timestamp: isoTime(at),
    cwd,
    gitBranch: "main",
    message: { role, content },
  };
  return `${JSON.stringify(record)}\n`;
}

/** A tool's call and its result, each as a role and its content. */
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

export interface Planted {
  query: string;
  session: string;
}

/**
 * Writes transcripts into `folder`. Twenty messages, spread over them all, are answers: half hold a
 * rare word among common ones, and half only words that hundreds or thousands of messages hold.
 */
export function writeTranscripts(folder: string, cwd: string, messages: number): Planted[] {
  const words = wordSource(1);
  const sessions = messages / SESSION_LENGTH;
  const planted: Planted[] = [];
  for (let session = 0; session < sessions; session++) {
    const began = Date.now() - DAY - (sessions - session) * 30 * MINUTE;
    const texts = Array.from({ length: SESSION_LENGTH }, () => words.draw(40));
    if (session % (sessions / 20) === 0) {
      const ranks = planted.length % 2
        ? [150, 400, 700, 1100, 1900]
        : [20, 45, 300, VOCABULARY - 100];
      const query = ranks.map((rank) => words.at(rank + planted.length)).join(" ");
      texts[50] = `${words.draw(15)} ${query.split(" ").reverse().join(" the ")} ${words.draw(15)}`;
      planted.push({ query: `${query} ${words.draw(2)}`, session: `claude-s${session}` });
    }
    const lines = texts.map((text, index) =>
      transcriptLine(cwd, index % 2 ? "assistant" : "user", text, began + index * 1000)
    );
    writeAtomic(`${folder}/s${session}.jsonl`, lines.join(""));
  }
  return planted;
}

/** Writes records straight into a project's folder, as a sync would, and the files that they name. */
export function writeRecords(folder: string, amount: number, checkout?: string): void {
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
  for (let index = 0; index < amount; index++) {
    const kind = kinds[index % kinds.length];
    const severity = index < 3 ? "critical" : index % 7 ? "medium" : "high";
    const time = isoTime(Date.now() - (index % 365) * DAY);
    const paths = index % 4 ? "" : `src/m${index}/**`;
    if (paths && checkout) writeAtomic(`${checkout}/src/m${index}/a.ts`, "");
    const head =
      `id: ${kind}-r${index}\nkind: ${kind}\ntitle: ${
        words.draw(6)
      }\nstatus: active\nseverity: ${severity}\n` +
      `paths: [${paths}]\ntags: []\ncreated: ${time}\nupdated: ${time}\norigin: agent\n`;
    writeAtomic(`${folder}/records/${kind}/r${index}.md`, `---\n${head}---\n\n${words.draw(40)}\n`);
  }
}

/** A transcript of this many bytes, most of them tool output, as real ones are. */
export function writeLongTranscript(path: string, cwd: string, bytes: number): void {
  const words = wordSource(3);
  const output = [{ type: "tool_result", tool_use_id: "t", content: words.draw(3000) }];
  using file = Deno.openSync(path, { write: true, create: true });
  for (let size = 0, at = Date.now() - DAY; size < bytes; at++) {
    size += file.writeSync(
      new TextEncoder().encode(
        transcriptLine(cwd, "user", at % 10 ? output : words.draw(20), at) +
          transcriptLine(cwd, "assistant", words.draw(40), at),
      ),
    );
  }
}
