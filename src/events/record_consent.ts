/**
 * Records, at each hook, whether the session may be captured at that moment. A later capture or
 * import uses these pauses and size marks to decide which turns to store.
 */
import { forkFamilyName, type Pause, readPauses, savePause } from "../capture/pauses.ts";
import { fileTimeRange, recordTranscriptSize } from "../capture/size_marks.ts";
import { sessionName } from "../home/layout.ts";
import { MINUTE } from "../system/time.ts";
import { isInIgnoredFolder, transcriptPathOf } from "./queued_session.ts";
import type { HookRun } from "./hook_run.ts";

type HookInfo = Pick<HookRun, "context" | "host" | "event" | "input" | "at">;

/** How far a prompt's timestamp may be from the time of its hook. */
const PROMPT_TIME_TOLERANCE_MS = MINUTE;

/**
 * Saves the pause under the name that the session shares with its forks. A fork has a new session
 * id but copies of the paused turns, so it finds the pause through its first prompt.
 */
async function pauseForks(hook: HookInfo, pause: Pause, transcript: string): Promise<void> {
  const { context: { env }, host, at } = hook;
  const turns = await (await import("../capture/opening.ts")).readFirstTurns(host.id, transcript);
  const family = forkFamilyName(host.id, turns);
  if (!family) return;
  const from = Math.max(pause.from, fileTimeRange(transcript).from - PROMPT_TIME_TOLERANCE_MS);
  const until = pause.isIdle ? at : at + PROMPT_TIME_TOLERANCE_MS;
  savePause(env, family, { ...pause, from, until }, readPauses(env, family));
}

/** Begins or extends the session's pause, or ends the pause if there is no `reason`. */
export async function updatePause(hook: HookInfo, reason?: Pause["reason"]): Promise<void> {
  const { context: { env }, host, event, input, at } = hook;
  const session = input.session ?? input.transcript;
  if (!session) return;
  const name = sessionName(host.id, session);
  const pauses = readPauses(env, name);
  const openPause = pauses.find(({ until }) => until === undefined);
  if (!openPause && !reason) return;
  const others = pauses.filter((pause) => pause !== openPause);
  const hasSameReason = openPause?.reason === reason;
  if (openPause && !hasSameReason) {
    // If the last paused hook ended a turn, the pause ends there: later turns belong to the current
    // hook.
    const until = openPause.isIdle && event !== "session-start" ? openPause.seen : at;
    savePause(env, name, { ...openPause, until }, others);
    others.push({ ...openPause, until });
  }
  const transcript = transcriptPathOf(hook, session);
  const isIdle = event === "stop" || event === "session-end";
  if (transcript && (!hasSameReason || (isIdle && !host.dialect?.transcriptLagsAtStop))) {
    recordTranscriptSize(env, name, transcript, Infinity);
  }
  if (!reason) return;
  // Unless this hook starts a turn, the start of the pause is unknown, so it covers all earlier
  // turns.
  const startsTurn = event === "prompt" || input.source === "resume";
  const from = openPause && hasSameReason
    ? openPause.from
    : startsTurn
    ? at - PROMPT_TIME_TOLERANCE_MS
    : 0;
  const pause = { reason, from, until: event === "session-end" ? at : undefined, seen: at, isIdle };
  savePause(env, name, pause, others);
  if (transcript && reason === "hooksOff") await pauseForks(hook, pause, transcript);
}

/**
 * Updates the session's pause, and records the transcript's size if the capture settings have
 * changed.
 */
export async function recordConsent(run: HookRun): Promise<void> {
  const { context: { env, config }, host, event, input, state, at } = run;
  const session = input.session ?? input.transcript;
  // A subagent's events carry the parent's session id.
  if (!session || input.agent || run.dryRun) return;
  if (event === "prompt") state.turnBegan = at;
  const isIgnored = isInIgnoredFolder(run);
  if (isIgnored || config.capture !== "full") state.hasGaps = true;
  await updatePause(run, isIgnored ? "ignored" : undefined);
  const { changed } = config.history;
  const transcript = changed !== undefined && transcriptPathOf(run, session);
  if (transcript) recordTranscriptSize(env, sessionName(host.id, session), transcript, changed);
}
