/** Replaying a project's whole sessions in the order of time, and scoring their briefs and hints. */
import { readText, removeTree, writeAtomic } from "../../../src/system/files.ts";
import { byteLength } from "../../../src/system/text.ts";
import { DAY } from "../../../src/system/time.ts";
import { type Bench, hookText } from "./bench.ts";
import type { Session } from "./corpus.ts";
import { scoreHandoff } from "./handoff.ts";
import { hasFailed } from "./judge.ts";
import { errorOf, scoreHint, scoreWhatWorks } from "./lessons.ts";

const OLD_BRIEF_BYTES = 2200;

export async function replayWhole(
  bench: Bench,
  sessions: Session[],
): Promise<void> {
  const { root, home, run, repository, executable, tally, out } = bench;
  const cwd = await repository("project");
  const { memory } = JSON.parse(await run(executable, ["project", "--json"], { cwd }));
  const hook = (event: string, payload: object, host?: string): Promise<string> =>
    hookText(bench, event, { cwd, ...payload }, host);
  const seen = new Set<string>();
  const briefFor = async (session: Session): Promise<string> => {
    writeAtomic(`${cwd}/.git/HEAD`, `ref: refs/heads/${session.branch}\n`);
    return (await hook("session-start", { source: "startup" })).replaceAll(cwd, session.cwd);
  };

  /** A session begins, knowing only those that have ended. */
  async function begin(session: Session): Promise<void> {
    if (session.runs.length === 0) return;
    scoreWhatWorks(tally, session, await briefFor(session));
    let isHinted = false;
    for (const [at, failed] of session.runs.entries()) {
      if (!hasFailed(failed)) continue;
      const payload = {
        hook_event_name: failed.flagged ? "PostToolUseFailure" : "PostToolUse",
        tool_name: "Bash",
        tool_input: { command: failed.command.replaceAll(session.cwd, cwd) },
        [failed.flagged ? "error" : "tool_response"]: failed.output.replaceAll(session.cwd, cwd),
        transcript_path: `${cwd}/.git/HEAD`,
      };
      const hint = await hook("post-tool", { ...payload, session_id: `live-${session.name}` });
      // With no session's id, a hint is not held back for having been given.
      const onOffer = hint || (isHinted ? await hook("post-tool", payload) : "");
      isHinted ||= hint !== "";
      scoreHint(tally, session, at, { hint, onOffer }, !seen.has(errorOf(failed)));
    }
    removeTree(`${home}/.carryover/state/queue`);
  }

  async function end(session: Session): Promise<void> {
    for (const failed of session.runs.filter(hasFailed)) seen.add(errorOf(failed));
    const transcript = `${root}/transcripts/${session.name}.jsonl`;
    writeAtomic(`${cwd}/.git/HEAD`, `ref: refs/heads/${session.branch}\n`);
    writeAtomic(transcript, session.text.replaceAll(session.cwd, cwd));
    await hook(
      "session-end",
      { session_id: session.id, transcript_path: transcript },
      session.host,
    );
    const brief = await briefFor(session);
    const handoff = (await run(executable, ["handoff"], { cwd })).replaceAll(cwd, session.cwd);
    const size = byteLength(brief);
    if (session.end < Date.now() - 14 * DAY) {
      tally.count(
        "Briefs of at most 2,200 bytes, weeks after a session",
        session.project,
        size <= OLD_BRIEF_BYTES,
        `${session.name} ${size}`,
      );
    }
    removeTree(`${home}/.carryover/state/queue`);
    const stored = (readText(`${memory}/sessions/claude-${session.name}.jsonl`) ?? "").split("\n")
      .filter((line) => line.includes('"type":"user"')).map((line) => JSON.parse(line).text);
    scoreHandoff(tally, session, handoff, stored.join("\n").replaceAll(cwd, session.cwd));
    if (out) {
      writeAtomic(
        `${out}/${session.project}/${session.name}.md`,
        `${brief}\n\n${handoff}`,
      );
    }
  }

  const events = sessions.flatMap((session) => [
    { at: session.start, happen: () => begin(session) },
    { at: session.end + 0.5, happen: () => end(session) },
  ]);
  for (const { happen } of events.sort((a, b) => a.at - b.at)) await happen();
}
