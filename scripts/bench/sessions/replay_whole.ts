/** Replays a project's complete sessions in time order, and scores briefs, hints and handoffs. */
import { readText, removeTree, writeAtomic } from "../../../src/system/files.ts";
import { byteLength } from "../../../src/system/text.ts";
import { DAY } from "../../../src/system/time.ts";
import { type ReplayContext, runHookForText } from "./replay_context.ts";
import type { Session } from "./corpus.ts";
import { scoreHandoff } from "./handoff.ts";
import { hasFailed } from "./judge.ts";
import { normalisedErrorLine, scoreHint, scoreWhatWorks } from "./lessons.ts";

const MAX_OLD_BRIEF_BYTES = 2200;

export async function replayWhole(
  context: ReplayContext,
  sessions: Session[],
): Promise<void> {
  const { root, home, run, repository, executable, tally, outFolder } = context;
  const cwd = await repository("project");
  const { memory } = JSON.parse(await run(executable, ["project", "--json"], { cwd }));
  const hook = (event: string, payload: object, host?: string): Promise<string> =>
    runHookForText(context, event, { cwd, ...payload }, host);
  const seenErrors = new Set<string>();
  const briefFor = async (session: Session): Promise<string> => {
    writeAtomic(`${cwd}/.git/HEAD`, `ref: refs/heads/${session.branch}\n`);
    return (await hook("session-start", { source: "startup" })).replaceAll(cwd, session.cwd);
  };

  /** Scores a session's brief and hints. The vault has only the sessions that ended earlier. */
  async function startSession(session: Session): Promise<void> {
    if (session.runs.length === 0) return;
    scoreWhatWorks(tally, session, await briefFor(session));
    let hasShownHint = false;
    for (const [index, failedRun] of session.runs.entries()) {
      if (!hasFailed(failedRun)) continue;
      const payload = {
        hook_event_name: failedRun.isMarkedError ? "PostToolUseFailure" : "PostToolUse",
        tool_name: "Bash",
        tool_input: { command: failedRun.command.replaceAll(session.cwd, cwd) },
        [failedRun.isMarkedError ? "error" : "tool_response"]: failedRun.output.replaceAll(
          session.cwd,
          cwd,
        ),
        transcript_path: `${cwd}/.git/HEAD`,
      };
      const hint = await hook("post-tool", { ...payload, session_id: `live-${session.name}` });
      // Without a session id, the hook repeats a hint that it has already shown.
      const availableHint = hint || (hasShownHint ? await hook("post-tool", payload) : "");
      hasShownHint ||= hint !== "";
      scoreHint(
        tally,
        session,
        index,
        { hint, availableHint },
        !seenErrors.has(normalisedErrorLine(failedRun)),
      );
    }
    removeTree(`${home}/.carryover/state/queue`);
  }

  /**
   * Captures a session through the `session-end` hook, and scores the resulting brief and handoff.
   */
  async function endSession(session: Session): Promise<void> {
    for (const failedRun of session.runs.filter(hasFailed)) {
      seenErrors.add(normalisedErrorLine(failedRun));
    }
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
    const briefBytes = byteLength(brief);
    if (session.endMs < Date.now() - 14 * DAY) {
      tally.count(
        "Briefs of at most 2,200 bytes, weeks after a session",
        session.project,
        briefBytes <= MAX_OLD_BRIEF_BYTES,
        `${session.name} ${briefBytes}`,
      );
    }
    removeTree(`${home}/.carryover/state/queue`);
    const stored = (readText(`${memory}/sessions/claude-${session.name}.jsonl`) ?? "").split("\n")
      .filter((line) => line.includes('"type":"user"')).map((line) => JSON.parse(line).text);
    scoreHandoff(tally, session, handoff, stored.join("\n").replaceAll(cwd, session.cwd));
    if (outFolder) {
      writeAtomic(
        `${outFolder}/${session.project}/${session.name}.md`,
        `${brief}\n\n${handoff}`,
      );
    }
  }

  const events = sessions.flatMap((session) => [
    { timeMs: session.startMs, replay: () => startSession(session) },
    { timeMs: session.endMs + 0.5, replay: () => endSession(session) },
  ]);
  for (const { replay } of events.sort((a, b) => a.timeMs - b.timeMs)) await replay();
}
