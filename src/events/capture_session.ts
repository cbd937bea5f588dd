/**
 * Captures the session for which a hook fired, from its transcript or else from the hook's payload.
 */
import { type Coverage, recordCountsIn, validDayCounts } from "../capture/coverage.ts";
import { READER_VERSION } from "../capture/cursor.ts";
import { type ConversionState, toEntries } from "../capture/entries.ts";
import { type QueuedSession, readQueued, writeQueued } from "../capture/queue.ts";
import { storeEntries } from "../capture/transcript.ts";
import { sumCounts } from "../hosts/shared/transcripts/record_counts.ts";
import type { Turn } from "../hosts/shared/transcripts/turns.ts";
import { codeOf, describeError } from "../system/errors.ts";
import { randomId } from "../system/hash.ts";
import { PROVISIONAL_PREFIX } from "../vault/sessions/provisional.ts";
import type { Entry } from "../vault/sessions/session.ts";
import { type HookRun, tryOrLog } from "./hook_run.ts";
import { noticeCommitsInTurns } from "./notice_commits.ts";
import {
  captureFromTranscript,
  countCaptured,
  enqueueSession,
  hasTranscript,
  queuedSessionOf,
} from "./queued_session.ts";

/**
 * Stores entries that are in no transcript. If that fails, saves them in the queue for a later
 * attempt.
 */
export async function storeOrHold(
  run: HookRun,
  queued: QueuedSession,
  entries: Entry[],
): Promise<void> {
  if (entries.length === 0) return;
  await tryOrLog(run, async () => {
    try {
      // The prompt hook counts these prompts itself.
      countCaptured(run, { ...await storeEntries(run.context, queued, { entries }), prompts: 0 });
    } catch (error) {
      // Do not queue the text: the invalid setting may be one that forbids storing it.
      if (codeOf(error) === "INVALID_CONFIG") throw error;
      writeQueued(run.context.env, {
        ...queued,
        held: entries,
        waiting: describeError(error),
      });
      throw error;
    }
  });
}

const recordCount = (coverage: Coverage | undefined): number =>
  sumCounts(validDayCounts(coverage).map(({ records }) => records)).all;

/**
 * Captures the turns that a plugin sent. If there are none, captures `turns`, which the caller
 * built from the payload, as provisional entries that the transcript may later duplicate.
 */
export async function capturePayload(
  run: HookRun,
  queued: QueuedSession,
  turns: Turn[],
): Promise<void> {
  const { context, input, project, state, at } = run;
  const pluginTurns = input.turns?.length ? input.turns : undefined;
  const previousCoverage = state.coverage?.reader === READER_VERSION ? state.coverage : undefined;
  // A plugin that sends records resends the earlier records too, so only its longest list is
  // counted.
  const isResent = recordCountsIn(pluginTurns ?? []).all > 0;
  const thread: ConversionState = { cwd: input.cwd, last: input.turn };
  if (!isResent) thread.coverage = previousCoverage;
  const entries = await tryOrLog(
    run,
    () =>
      toEntries(context, pluginTurns ?? turns, thread, {
        top: project.checkout?.top,
        now: context.env.now(),
        written: { from: state.turnBegan ?? at, until: at + 1 },
        sessionInfo: queued,
        hasGaps: state.hasGaps,
      }),
  ) ?? [];
  if (thread.coverage && recordCount(thread.coverage) >= recordCount(previousCoverage)) {
    state.coverage = { ...thread.coverage, reader: READER_VERSION };
  }
  const entriesWithIds = pluginTurns
    ? entries
    : entries.map((entry) => ({ ...entry, id: PROVISIONAL_PREFIX + randomId() }));
  await storeOrHold(run, queued, entriesWithIds);
}

/**
 * Captures a session that is now in an ignored folder but began outside it. The allowed turns are
 * stored in the project where the session began.
 */
async function captureAllowedStart(run: HookRun): Promise<void> {
  const { context, host } = run;
  const queued = context.config.capture === "off" ? undefined : queuedSessionOf(run);
  if (!queued || !hasTranscript(queued)) return;
  const { projectAtSessionStart } = await import("../capture/opening.ts");
  const project = await tryOrLog(run, () => projectAtSessionStart(context, host, queued));
  if (!project) return;
  const queuedAtStart = { ...queued, project };
  queuedAtStart.follows = readQueued(context.env, queuedAtStart)?.follows;
  await tryOrLog(run, () => writeQueued(context.env, queuedAtStart));
  await captureFromTranscript(run, queuedAtStart);
}

/**
 * Stores a change of branch during the session. Most hosts' transcripts state only the first
 * branch.
 */
export async function storeBranchChange(
  run: HookRun,
  queued: QueuedSession | undefined,
): Promise<void> {
  const [previousBranch, branch] = [run.state.branch, run.project.checkout?.branch];
  if (!queued || !branch) return;
  run.state.branch = branch;
  if (!previousBranch || previousBranch === branch) return;
  const id = PROVISIONAL_PREFIX + randomId();
  await storeOrHold(run, queued, [{ id, at: run.context.env.now(), type: "branch", branch }]);
}

/**
 * Captures everything new from the transcript and the payload. Returns the queue item, if the
 * session was queued.
 */
export async function captureSession(
  run: HookRun,
  ended?: number,
): Promise<QueuedSession | undefined> {
  const { context, input, dialect, project } = run;
  const queued = await enqueueSession(run, ended);
  if (!queued) {
    await captureAllowedStart(run);
    return undefined;
  }
  const progress = await captureFromTranscript(run, queued);
  const needsPayload = progress
    ? progress.done && dialect.transcriptLagsAtStop && !progress.isWithholding
    : !hasTranscript(queued);
  if (needsPayload) {
    // With no transcript and no answer, only this hook shows that the turn was not cut off.
    const ending: Turn[] = !progress && run.event === "stop" ? [{ type: "turn-end" }] : [];
    await capturePayload(
      run,
      queued,
      input.answer ? [{ type: "agent", text: input.answer }] : ending,
    );
  }
  if (!ended) await noticeCommitsInTurns(run, progress?.turns ?? input.turns ?? []);
  if (context.config.syncSessions) await run.memory.syncWithServer(project, 400);
  return queued;
}
