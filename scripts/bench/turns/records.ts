/**
 * Makes stand-ins for the records that a project's earlier sessions would have saved. The corpus has
 * no records, and without any, no prompt would recall a record and no edit would meet a trap.
 */
import { writeAtomic } from "../../../src/system/files.ts";
import { clip } from "../../../src/system/text.ts";
import { isoTime } from "../../../src/system/time.ts";
import type { Session } from "../sessions/corpus.ts";

const KINDS = ["decision", "trap", "fact"];
const TITLE_WORDS = 10;
const BODY_BYTES = 400;

/**
 * Writes one record for each of the latest `count` sessions that have a request and an answer. The
 * title is the start of the request, and the body the start of the last answer. A trap is about the
 * first file that its session edited, which is created in `checkout`. Returns the number of records.
 */
export function writeStandInRecords(
  folder: string,
  checkout: string,
  sessions: Session[],
  count: number,
): number {
  const usable = sessions.flatMap((session) => {
    const title = session.requests[0]?.match(/[A-Za-z]\w*/g)?.slice(0, TITLE_WORDS).join(" ");
    const answer = session.steps.findLast(({ kind }) => kind === "agent")?.text;
    return title && answer ? { ...session, title, answer } : [];
  });
  const chosen = usable.slice(Math.max(0, usable.length - count));
  for (const [index, { title, answer, steps, cwd, endMs }] of chosen.entries()) {
    const kind = KINDS[index % KINDS.length];
    const file = kind === "trap" && steps.flatMap(({ editedPaths = [] }) => editedPaths)
      .map((path) => path.replace(`${cwd}/`, "")).find((path) => /^\w+(?:[./-]\w+)*$/.test(path));
    if (file) writeAtomic(`${checkout}/${file}`, "");
    const frontMatter = `title: "${title}"\npaths: [${file ? `"${file}"` : ""}]\n` +
      `updated: ${isoTime(endMs)}\norigin: agent\n`;
    writeAtomic(
      `${folder}/records/${kind}/r${index}.md`,
      `---\n${frontMatter}---\n\n${clip(answer, BODY_BYTES)}\n`,
    );
  }
  return chosen.length;
}
