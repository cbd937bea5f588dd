/** Replaying a session that is cut off, and scoring the next session's brief. */
import { writeAtomic } from "../../../src/system/files.ts";
import { DAY, isoTime, MINUTE } from "../../../src/system/time.ts";
import { IDENTITY } from "../../build/scratch.ts";
import { type Bench, hookText } from "./bench.ts";
import type { Session } from "./corpus.ts";
import { branchAt, type Cut, scoreCut, uncommittedAt } from "./cuts.ts";
import { plainExcerpt, whatCameNext } from "./plain_excerpt.ts";

const CUT_AGE = 20 * MINUTE;

/** Stores the two sessions before a cut and then the cut one, all moved in time so that it is recent. */
export async function replayCut(
  bench: Bench,
  session: Session,
  earlier: Session[],
  cut: Cut,
): Promise<void> {
  const { root, env, run, repository, executable, tally, out } = bench;
  env.GIT_COMMITTER_DATE = isoTime(Date.now() - 365 * DAY);
  const cwd = await repository("project");
  const kept = `${session.text.split("\n").slice(0, cut.lines).join("\n")}\n`;
  const dated = /"timestamp": ?"([^"]+)"/g;
  const shift = Date.now() - CUT_AGE - Date.parse([...kept.matchAll(dated)].at(-1)?.[1] ?? "");
  for (const { name, text, cwd: folder } of [...earlier, { ...session, text: kept }]) {
    const moved = text.replace(
      dated,
      (_, time) => `"timestamp":"${isoTime(Date.parse(time) + shift)}"`,
    );
    writeAtomic(`${root}/transcripts/${name}.jsonl`, moved.replaceAll(folder, cwd));
  }
  await run("git", ["checkout", "-q", "-B", branchAt(cut, session)], { cwd });
  const files = uncommittedAt(cut, session.cwd).map((path) => `${cwd}/${path}`);
  for (const path of files) writeAtomic(path, "");
  await run("git", ["add", "."], { cwd });
  await run("git", [...IDENTITY, "commit", "-q", "--amend", "--no-edit"], { cwd });
  for (const path of files) writeAtomic(path, "edited\n");
  await run(executable, ["import", `${root}/transcripts`, "--host", session.host], { cwd });
  const next = { cwd, session_id: "next", source: "startup" };
  const brief = (await hookText(bench, "session-start", next)).replaceAll(cwd, session.cwd);
  scoreCut(tally, session, cut, brief);
  if (!out) return;
  const texts = { brief, excerpt: plainExcerpt(cut), next: whatCameNext(cut) };
  for (const [kind, text] of Object.entries(texts)) {
    writeAtomic(`${out}/cuts/${session.project}/${session.name}.${kind}.md`, text);
  }
}
