/** Adding entries to a session, each exactly once. */
import { attempt } from "../system/errors.ts";
import { exists, readState, statOf, writeState } from "../system/files.ts";
import type { Context } from "../vault/context.ts";
import { cachePath, sessionName } from "../vault/layout.ts";
import { type Identity, storeProject } from "../vault/projects.ts";
import { touchRecent } from "../vault/recent.ts";
import {
  appendEntries,
  type Entry,
  markGrown,
  readEntries,
  readTail,
  sessionPath,
  type SessionStart,
  withSessionLock,
} from "../vault/sessions.ts";
import { tombstonePath } from "../vault/tombstones.ts";

export interface Batch {
  start: Omit<SessionStart, "type">;
  entries: Entry[];
  /** The session's size after the last batch. If that still holds, only its end is compared. */
  size?: number;
  /** Whether the host starts a fork with copies of another session's turns. */
  forks?: boolean;
}

export interface Stored {
  added: number;
  prompts: number;
  size: number;
}

const OVERLAP = 16 * 1024;

/** The entries of the session that this one was forked from, known by their first turn. */
function inherited({ env }: Context, project: string, name: string, first: Entry): Entry[] {
  const path = cachePath(env, project, "openings", first.id);
  const origin = readState<{ name: string }>(path)?.name;
  if (!origin) attempt(() => writeState(path, { name }));
  return origin && origin !== name ? readEntries(sessionPath(env, project, origin)) : [];
}

function withoutRepeats(entries: Entry[], known: Entry[]): Entry[] {
  const ids = new Set(known.map(({ id }) => id));
  const spoken = ({ type }: Entry): boolean => type === "user" || type === "agent";
  let last = known.findLast(spoken);
  return entries.filter((entry) => {
    // An answer can arrive from a hook's payload first and from the transcript later.
    const echo = entry.type === "agent" && last?.type === "agent" && last.text === entry.text;
    if (echo || ids.has(entry.id)) return false;
    ids.add(entry.id);
    if (spoken(entry)) last = entry;
    return true;
  });
}

export async function storeBatch(
  context: Context,
  project: Identity,
  batch: Batch,
): Promise<Stored> {
  const { env } = context;
  const name = sessionName(batch.start.host, batch.start.session);
  const path = sessionPath(env, project.id, name);
  await storeProject(context, project);
  return await withSessionLock(context, name, async () => {
    const size = statOf(path)?.size ?? 0;
    const [first] = batch.entries;
    const nothing = { added: 0, prompts: 0, size };
    if (!first || (size === 0 && exists(tombstonePath(env, project.id, name)))) return nothing;
    const own = size === 0
      ? []
      : size === batch.size
      ? readTail(path, OVERLAP).entries
      : readEntries(path);
    const copied = batch.forks && !batch.size ? inherited(context, project.id, name, first) : [];
    const entries = withoutRepeats(batch.entries, [...copied, ...own]);
    const added = entries.length;
    if (size === 0 || (size !== batch.size && own.length === 0)) {
      if (entries.every(({ type }) => type === "end")) return nothing;
      entries.unshift({ id: "start", at: first.at, type: "session", ...batch.start });
    }
    const grown = entries.length > 0 ? appendEntries(path, entries) : size;
    // Also when nothing was new: a run that was killed may have appended without getting this far.
    if (size > 0) markGrown(env, project.id, name);
    await touchRecent(context, project.id, name, entries.length > 0 ? entries : own.slice(-1));
    return { added, prompts: entries.filter(({ type }) => type === "user").length, size: grown };
  });
}
