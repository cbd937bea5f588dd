/** Imports a project's sessions, and reports how accurately they were stored. */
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
  for (const [host, hostSessions] of Map.groupBy(sessions, ({ host }) => host)) {
    for (const { name, text } of hostSessions) writeAtomic(`${root}/${host}/${name}.jsonl`, text);
    await run(executable, ["import", `${root}/${host}`, "--host", host], { cwd });
  }
  const stored = readStored(`${home}/.carryover`);
  const unexpectedId = [...stored.keys()].find((id) =>
    !sessions.some((session) => session.id === id)
  );
  if (unexpectedId !== undefined) {
    throw new Error(`The stored session "${unexpectedId}" has no transcript`);
  }
  return sessions.flatMap((session) => {
    const source = { host: session.host, file: `${session.project}/${session.name}` };
    return compareCapture(session, stored.get(session.id)).map((finding) => ({
      ...finding,
      ...source,
    }));
  });
}

function formatPercentage(findings: Finding[]): string {
  const [count, total] = [findings.filter(({ isTrue }) => isTrue).length, findings.length];
  return total === 0 ? "none" : `${(100 * count / total).toFixed(1)}% (${count} of ${total})`;
}

/** Renders a Markdown table with a row for each measure and a column for each host. */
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
        formatPercentage(findings.filter(({ measure, host }) => measure === name && host === id))
      ),
    ]),
  ]);
}

/** Returns a TSV line for each disagreement: the file, the measure and the start of the text. */
export function disagreementsTsv(findings: SessionFinding[]): string {
  return findings.filter(isDisagreement)
    .map(({ file, measure, text }) =>
      `${file}\t${measure}\t${JSON.stringify(text.slice(0, 300))}\n`
    )
    .join("");
}
