/** Replays a session that is cut off in mid-turn, and scores the next session's brief. */
import { writeAtomic } from "../../../src/system/files.ts";
import { DAY, isoTime, MINUTE } from "../../../src/system/time.ts";
import { GIT_IDENTITY } from "../../build/scratch.ts";
import { type ReplayContext, runHookForText } from "./replay_context.ts";
import type { Session } from "./corpus.ts";
import { branchAt, type Cut, scoreCut, uncommittedFilesAt } from "./cuts.ts";
import { plainExcerpt, whatCameNext } from "./plain_excerpt.ts";

/** How long ago the cut appears to have happened. */
const CUT_AGE_MS = 20 * MINUTE;

/**
 * Imports the `earlier` sessions and the truncated session, with timestamps shifted so that the cut
 * is recent. Recreates the branch and the uncommitted files, and scores a new session's brief.
 */
export async function replayCut(
  context: ReplayContext,
  session: Session,
  earlier: Session[],
  cut: Cut,
): Promise<void> {
  const { root, env, run, repository, executable, tally, outFolder } = context;
  env.GIT_COMMITTER_DATE = isoTime(Date.now() - 365 * DAY);
  const cwd = await repository("project");
  const keptText = `${session.text.split("\n").slice(0, cut.lines).join("\n")}\n`;
  const timestampPattern = /"timestamp": ?"([^"]+)"/g;
  const shiftMs = Date.now() - CUT_AGE_MS -
    Date.parse([...keptText.matchAll(timestampPattern)].at(-1)?.[1] ?? "");
  for (const { name, text, cwd: folder } of [...earlier, { ...session, text: keptText }]) {
    const shiftedText = text.replace(
      timestampPattern,
      (_, time) => `"timestamp":"${isoTime(Date.parse(time) + shiftMs)}"`,
    );
    writeAtomic(`${root}/transcripts/${name}.jsonl`, shiftedText.replaceAll(folder, cwd));
  }
  await run("git", ["checkout", "-q", "-B", branchAt(cut, session)], { cwd });
  const files = uncommittedFilesAt(cut, session.cwd).map((path) => `${cwd}/${path}`);
  for (const path of files) writeAtomic(path, "");
  await run("git", ["add", "."], { cwd });
  await run("git", [...GIT_IDENTITY, "commit", "-q", "--amend", "--no-edit"], { cwd });
  for (const path of files) writeAtomic(path, "edited\n");
  await run(executable, ["import", `${root}/transcripts`, "--host", session.host], { cwd });
  const nextSession = { cwd, session_id: "next", source: "startup" };
  const brief = (await runHookForText(context, "session-start", nextSession)).replaceAll(
    cwd,
    session.cwd,
  );
  scoreCut(tally, session, cut, brief);
  if (!outFolder) return;
  const texts = { brief, excerpt: plainExcerpt(cut), next: whatCameNext(cut) };
  for (const [kind, text] of Object.entries(texts)) {
    writeAtomic(`${outFolder}/cuts/${session.project}/${session.name}.${kind}.md`, text);
  }
}
