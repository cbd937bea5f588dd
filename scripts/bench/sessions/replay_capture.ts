/** Importing a project's sessions, and reporting how much of what was stored is true. */
import { writeAtomic } from "../../../src/system/files.ts";
import type { Scratch } from "../../build/scratch.ts";
import { markdownTable } from "../speed/table.ts";
import { compareCapture, type Finding, isDisagreement, type Measure, MEASURES } from "./capture.ts";
import type { Session } from "./corpus.ts";
import { readStored } from "./stored.ts";

export interface SessionFinding extends Finding {
  host: Session["host"];
  file: string;
}

const HOST_NAMES = { codex: "Codex", claude: "Claude Code" };

export async function replayCapture(
  { root, home, run, repository }: Scratch,
  executable: string,
  sessions: Session[],
): Promise<SessionFinding[]> {
  const cwd = await repository("project");
  for (const [host, some] of Map.groupBy(sessions, ({ host }) => host)) {
    for (const { name, text } of some) writeAtomic(`${root}/${host}/${name}.jsonl`, text);
    await run(executable, ["import", `${root}/${host}`, "--host", host], { cwd });
  }
  const stored = readStored(`${home}/.carryover`);
  const stray = [...stored.keys()].find((id) => !sessions.some((session) => session.id === id));
  if (stray !== undefined) throw new Error(`The stored session "${stray}" has no transcript`);
  return sessions.flatMap((session) => {
    const place = { host: session.host, file: `${session.project}/${session.name}` };
    return compareCapture(session, stored.get(session.id)).map((found) => ({ ...found, ...place }));
  });
}

function share(findings: Finding[]): string {
  const [count, all] = [findings.filter(({ isTrue }) => isTrue).length, findings.length];
  return all === 0 ? "none" : `${(100 * count / all).toFixed(1)}% (${count} of ${all})`;
}

/** One column for each host. */
export function captureTable(findings: SessionFinding[]): string {
  const hosts = Object.entries(HOST_NAMES).filter(([id]) =>
    findings.some(({ host }) => host === id)
  );
  return markdownTable([
    ["Capture", "Goal", ...hosts.map(([, name]) => name)],
    ...Object.entries<Measure>(MEASURES).map(([name, { label, goal = "" }]) => [
      label,
      goal,
      ...hosts.map(([id]) =>
        share(findings.filter(({ measure, host }) => measure === name && host === id))
      ),
    ]),
  ]);
}

/** A line for each disagreement: the file, the measure and the start of the text. */
export function disagreements(findings: SessionFinding[]): string {
  return findings.filter(isDisagreement)
    .map(({ file, measure, text }) =>
      `${file}\t${measure}\t${JSON.stringify(text.slice(0, 300))}\n`
    )
    .join("");
}
