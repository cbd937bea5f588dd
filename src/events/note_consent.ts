/** What each hook notes, so that a later capture or import knows which turns it may store. */
import { familyName, type Pause, readPauses, savePause } from "../capture/pauses.ts";
import { lifeOf, markSize } from "../capture/size_marks.ts";
import { sessionName } from "../home/layout.ts";
import { MINUTE } from "../system/time.ts";
import { isInIgnoredFolder, transcriptOf } from "./capture_session.ts";
import type { HookRun } from "./hook_run.ts";

type Moment = Pick<HookRun, "context" | "host" | "event" | "input" | "at">;

/** How long before or after its hook a host may date a prompt. */
const PROMPT_SLACK = MINUTE;

/** A fork has a new id and copies of the paused turns, so it finds their pause by its first turn. */
async function pauseFamily(moment: Moment, pause: Pause, transcript: string): Promise<void> {
  const { context: { env }, host, at } = moment;
  const turns = await (await import("../capture/opening.ts")).readOpening(host.id, transcript);
  const family = familyName(host.id, turns);
  if (!family) return;
  const from = Math.max(pause.from, lifeOf(transcript).from - PROMPT_SLACK);
  const until = pause.isIdle ? at : at + PROMPT_SLACK;
  savePause(env, family, { ...pause, from, until }, readPauses(env, family));
}

/** Begins or extends the session's pause, or ends it if there is no `reason`. */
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
    // After the end of a turn, whatever comes next belongs to this hook's own turn.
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
  // Unless this hook opens a turn, it is unknown since when the reason has held.
  const opensTurn = event === "prompt" || input.source === "resume";
  const from = open && continues ? open.from : opensTurn ? at - PROMPT_SLACK : 0;
  const pause = { reason, from, until: event === "session-end" ? at : undefined, seen: at, isIdle };
  savePause(env, name, pause, others);
  if (transcript && reason === "hooksOff") await pauseFamily(moment, pause, transcript);
}

export async function noteConsent(run: HookRun): Promise<void> {
  const { context: { env, config }, host, event, input, state, at } = run;
  const session = input.session ?? input.transcript;
  // A subagent's events carry its parent's session.
  if (!session || input.agent || run.dryRun) return;
  if (event === "prompt") state.turnBegan = at;
  const isIgnored = isInIgnoredFolder(run);
  if (isIgnored || config.capture !== "full") state.hasGaps = true;
  await notePause(run, isIgnored ? "ignored" : undefined);
  const { changed } = config.history;
  const transcript = changed !== undefined && transcriptOf(run, session);
  if (transcript) markSize(env, sessionName(host.id, session), transcript, changed);
}
