/**
 * Infers from the journal which session a `stop` hook belongs to, for a host whose payload names no
 * session or folder.
 */
import { listQueued, type QueuedSession } from "../capture/queue.ts";
import { type JournalEntry, readJournal } from "../home/journal.ts";
import type { Environment } from "../system/environment.ts";
import { HOUR } from "../system/time.ts";

/** A turn that began longer ago than this is assumed to have been interrupted. */
const MAX_TURN_MS = 3 * HOUR;

/** Returns the journal entries of the prompts whose turns have not ended, oldest first. */
function openTurns(env: Environment, host: string): JournalEntry[] {
  let openPrompts: JournalEntry[] = [];
  let unnamedStopCount = 0;
  for (const entry of readJournal(env).filter((entry) => entry.host === host)) {
    const { event, session, at } = entry;
    if (event === "catch-up" || at < env.now() - MAX_TURN_MS) continue;
    if (session) openPrompts = openPrompts.filter((other) => other.session !== session);
    if (session && event === "prompt") openPrompts.push(entry);
    if (!session && event === "stop") unnamedStopCount++;
    if (unnamedStopCount >= openPrompts.length) [openPrompts, unnamedStopCount] = [[], 0];
  }
  return openPrompts;
}

/**
 * Returns the session with the latest unanswered prompt. Returns undefined if prompts are open in
 * several projects, because the answer could be stored in the wrong project.
 */
export function sessionAwaitingAnswer(env: Environment, host: string): QueuedSession | undefined {
  const openPrompts = openTurns(env, host);
  const latest = openPrompts.at(-1);
  if (!latest?.project || openPrompts.some(({ project }) => project !== latest.project)) {
    return undefined;
  }
  return listQueued(env, latest.project)
    .find((queued) => queued.host === host && queued.session === latest.session);
}
