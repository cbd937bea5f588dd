/**
 * Removes a purged session from this machine, and finds the sessions that must be purged with it.
 */
import { listState, STATE_FILES, STATE_NAMES } from "../../home/state.ts";
import type { Environment } from "../../system/environment.ts";
import { removeFile } from "../../system/files.ts";
import { isFromTranscript, recordPurgedTurns, turnKey } from "./purged_turns.ts";
import { readEntries, readHead, sessionNames, sessionPath } from "./session.ts";

const HEAD_BYTES = 16 * 1024;

/**
 * The sessions that hold a session's text: its subagents, and any fork that was stored with copies
 * of its turns. Most forks are stored with only their own turns, and stay.
 */
export function dependentSessions(env: Environment, project: string, name: string): string[] {
  const entries = readEntries(sessionPath(env, project, name));
  // Prompts of the same length can share an id, so the text is compared too.
  const textByTurn = new Map(
    entries.filter(isFromTranscript).map((
      entry,
    ) => [turnKey(entry), "text" in entry && entry.text]),
  );
  const [start] = entries;
  const forkOf = start?.type === "session" ? start.forkOf : undefined;
  return sessionNames(env, project).filter((other) => {
    if (other === name || other === forkOf) return false;
    const head = readHead(sessionPath(env, project, other), HEAD_BYTES);
    if (head[0]?.type === "session" && head[0].parent === name) return true;
    const firstPrompt = head.find((entry) => entry.type === "user");
    return !!firstPrompt?.text && textByTurn.get(turnKey(firstPrompt)) === firstPrompt.text;
  });
}

/**
 * Removes a session's file and its state files, such as queued entries. The caller holds the
 * session's lock.
 */
export function eraseSession(env: Environment, project: string, name: string): void {
  const path = sessionPath(env, project, name);
  recordPurgedTurns(env, readEntries(path));
  removeFile(path);
  for (const stateName of STATE_NAMES.filter((stateName) => STATE_FILES[stateName].purged)) {
    for (const { path } of listState(env, stateName, project, name)) removeFile(path);
  }
}
