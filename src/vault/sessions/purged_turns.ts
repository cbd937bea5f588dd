/**
 * The ids and times of the entries of purged sessions, and none of their text. A fork that is made
 * later repeats those turns under a new session id, which no tombstone covers.
 */
import type { Context } from "../../home/context.ts";
import { vaultPath } from "../../home/layout.ts";
import type { Environment } from "../../system/environment.ts";
import { readText, statOf } from "../../system/files.ts";
import { appendLines } from "../../system/lines.ts";
import type { Entry } from "./session.ts";

interface PurgedTurns {
  size: number;
  ids: Set<string>;
  lines: Set<string>;
}

const listPath = (env: Environment): string => vaultPath(env, "purged-turns.txt");

/** Two entries with one id and one time are the same turn. An id alone can recur by chance. */
export const turnKey = ({ id, at }: Entry): string => `${id} ${at}`;

/** Whether an entry came from a transcript, and so can be repeated in a fork's transcript. */
export const isFromTranscript = ({ id }: Entry): boolean => /^s?[0-9a-f]{16}$/.test(id);

export function recordPurgedTurns(env: Environment, entries: Entry[]): void {
  const lines = entries.filter(isFromTranscript).map(turnKey);
  if (lines.length > 0) appendLines(listPath(env), lines, true);
}

/**
 * Caches the list, since an import checks it for every session. The key is the config object, which
 * lives for one call.
 */
const loaded = new WeakMap<Context["config"], PurgedTurns>();

/** Removes copies of purged turns from the entries. */
export function withoutPurgedTurns({ env, config }: Context, entries: Entry[]): Entry[] {
  const size = statOf(listPath(env))?.size;
  if (!size) return entries;
  let purged = loaded.get(config);
  if (purged?.size !== size) {
    const lines = readText(listPath(env))?.split("\n") ?? [];
    const ids = new Set(lines.map((line) => line.slice(0, line.indexOf(" "))));
    loaded.set(config, purged = { size, ids, lines: new Set(lines) });
  }
  const { ids, lines } = purged;
  // Drop everything up to the last copied turn, because this release may extract more entries from
  // those turns than the release that stored the purged session.
  const lastCopy = entries.findLastIndex((entry) => lines.has(turnKey(entry)));
  return lastCopy < 0 ? entries : entries.slice(lastCopy + 1).filter(({ id }) => !ids.has(id));
}
