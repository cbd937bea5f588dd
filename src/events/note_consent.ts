/**
 * Records, at each hook, whether the session may be captured at that moment. A later capture or
 * import uses these pauses and size marks to decide which turns to store.
 */
import { familyName, type Pause, readPauses, savePause } from "../capture/pauses.ts";
import { lifeOf, markSize } from "../capture/size_marks.ts";
import { sessionName } from "../home/layout.ts";
import { MINUTE } from "../system/time.ts";
import { isInIgnoredFolder, transcriptOf } from "./capture_session.ts";
import type { HookRun } from "./hook_run.ts";

type Moment = Pick<HookRun, "context" | "host" | "event" | "input" | "at">;

/** How far a prompt's timestamp may be from the time of its hook. */
const PROMPT_SLACK = MINUTE;

/**
 * Saves the pause under the name that the session shares with its forks. A fork has a new session
 * id but copies of the paused turns, so it finds the pause through its first prompt.
 */
async function pauseFamily(moment: Moment, pause: Pause, transcript: string): Promise<void> {
  const { context: { env }, host, at } = moment;
  const turns = await (await import("../capture/opening.ts")).readOpening(host.id, transcript);
  const family = familyName(host.id, turns);
  if (!family) return;
  const from = Math.max(pause.from, lifeOf(transcript).from - PROMPT_SLACK);
  const until = pause.isIdle ? at : at + PROMPT_SLACK;
  savePause(env, family, { ...pause, from, until }, readPauses(env, family));
}

/** Begins or extends the session's pause, or ends the pause if there is no `reason`. */
export async function notePause(moment: Moment, reason?: Pause["reason"]): Promise<void> {
  const { context: { env }, host, event, input, at } = moment;
  const session = input.session ?? input.transcript;
  if (!session) return;
  const name = sessionName(host.id, session);
  const pauses = readPauses(env, name);
  const open = pauses.find(({ until }) => until === undefined);
  if (!open && !reason) return;
  const others = pauses.filter((pause) => pause !== open);
  const continues = open?.reason === reason;
  if (open && !continues) {
    // If the last paused hook ended a turn, the pause ends there: later turns belong to the current
    // hook.
    const until = open.isIdle && event !== "session-start" ? open.seen : at;
    savePause(env, name, { ...open, until }, others);
    others.push({ ...open, until });
  }
  const transcript = transcriptOf(moment, session);
  const isIdle = event === "stop" || event === "session-end";
  if (transcript && (!continues || (isIdle && !host.dialect?.lateTranscript))) {
    markSize(env, name, transcript, Infinity);
  }
  if (!reason) return;
  // Unless this hook starts a turn, the start of the pause is unknown, so it covers all earlier
  // turns.
  const opensTurn = event === "prompt" || input.source === "resume";
  const from = open && continues ? open.from : opensTurn ? at - PROMPT_SLACK : 0;
  const pause = { reason, from, until: event === "session-end" ? at : undefined, seen: at, isIdle };
  savePause(env, name, pause, others);
  if (transcript && reason === "hooksOff") await pauseFamily(moment, pause, transcript);
}

/**
 * Updates the session's pause, and records the transcript's size if the capture settings have
 * changed.
 */
export async function noteConsent(run: HookRun): Promise<void> {
  const { context: { env, config }, host, event, input, state, at } = run;
  const session = input.session ?? input.transcript;
  // A subagent's events carry the parent's session id.
  if (!session || input.agent || run.dryRun) return;
  if (event === "prompt") state.turnBegan = at;
  const isIgnored = isInIgnoredFolder(run);
  if (isIgnored || config.capture !== "full") state.hasGaps = true;
  await notePause(run, isIgnored ? "ignored" : undefined);
  const { changed } = config.history;
  const transcript = changed !== undefined && transcriptOf(run, session);
  if (transcript) markSize(env, sessionName(host.id, session), transcript, changed);
}
