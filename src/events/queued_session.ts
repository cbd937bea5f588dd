/**
 * Queues the session for which a hook fired, and captures the queued transcript. Every hook loads
 * this module, which leaves the code for converting and redacting turns to be loaded on demand.
 */
import { BACKLOG_REASON, captureQueued, setWaitingReason } from "../capture/catch_up.ts";
import { isIgnored } from "../capture/consent.ts";
import { type QueuedSession, readQueued, writeQueued } from "../capture/queue.ts";
import type { CaptureProgress } from "../capture/unchanged.ts";
import { locateTranscript } from "../hosts/transcripts.ts";
import { codeOf, describeError } from "../system/errors.ts";
import { exists } from "../system/files.ts";
import { countPrompts } from "./checkpoint.ts";
import { type HookRun, tryOrLog } from "./hook_run.ts";

/**
 * Returns the transcript's path from the payload, or else the path where the host usually writes
 * it.
 */
export function transcriptPathOf(
  { context, host, input }: Pick<HookRun, "context" | "host" | "input">,
  session: string,
): string | undefined {
  if (host.storesSessionsInDatabase) return undefined;
  const folder = input.cwd ?? input.folders.find(Boolean);
  return input.transcript || locateTranscript(context.env, host, session, folder);
}

/**
 * Builds the queue item for the hook's session. Returns undefined if the session is not to be
 * captured.
 */
export function queuedSessionOf(run: HookRun): QueuedSession | undefined {
  const { context, host, input, project } = run;
  const session = input.session ?? input.transcript;
  // A subagent's events carry the parent's session id.
  if (!session || input.agent || run.dryRun) return undefined;
  const transcript = transcriptPathOf(run, session);
  return {
    host: host.id,
    session,
    project,
    transcript,
    background: input.background,
    parent: input.parent,
    follows: run.state.follows,
    at: context.env.now(),
  };
}

export function isInIgnoredFolder({ context, input, project }: HookRun): boolean {
  return [input.cwd, project.checkout?.top].some((folder) => isIgnored(context, folder));
}

/** Queues the session, so that it is captured even if no later hook fires. */
export async function enqueueSession(
  run: HookRun,
  ended?: number,
): Promise<QueuedSession | undefined> {
  const { context, input } = run;
  const queued = queuedSessionOf(run);
  if (!queued || context.config.capture === "off" || isInIgnoredFolder(run)) return undefined;
  const previous = readQueued(context.env, queued);
  run.state.branch ??= run.project.checkout?.branch;
  // A guessed path that does not exist must not replace the path that is already queued.
  const isPathConfirmed = input.transcript || hasTranscript(queued);
  const transcript = isPathConfirmed && queued.transcript || previous?.transcript ||
    queued.transcript;
  const resumes = previous?.resumes ?? run.state.resumes;
  Object.assign(queued, { transcript, ended, resumes, waiting: previous?.waiting });
  await tryOrLog(run, () => writeQueued(context.env, queued));
  return queued;
}

export function hasTranscript({ transcript }: QueuedSession): boolean {
  return transcript !== undefined && exists(transcript);
}

export function countCaptured(
  run: HookRun,
  { added, prompts }: Pick<CaptureProgress, "added" | "prompts">,
): void {
  if (added > 0) run.journalEntry.captured = (run.journalEntry.captured ?? 0) + added;
  countPrompts(run, "captured", prompts);
}

/** Captures the new part of the transcript. Work that cannot be done now stays in the queue. */
export function captureFromTranscript(
  run: HookRun,
  queued: QueuedSession,
): Promise<CaptureProgress | undefined> {
  return tryOrLog(run, async () => {
    try {
      const progress = await captureQueued(run.context, queued);
      if (progress) countCaptured(run, progress);
      setWaitingReason(run.context, queued, progress?.done === false ? BACKLOG_REASON : undefined);
      return progress;
    } catch (error) {
      setWaitingReason(run.context, queued, describeError(error));
      if (codeOf(error) !== "BUSY") throw error;
      return undefined;
    }
  });
}
