/**
 * Keeps each session's cached evidence, and the lessons derived from it, up to date with the vault.
 */
import { derivedCache } from "../home/cache/derived.ts";
import { type FoldPosition, openFold } from "../home/cache/folded.ts";
import { type Context, locked } from "../home/context.ts";
import { dropTriggers } from "../events/prefilter/invalidate.ts";
import { statePath } from "../home/state.ts";
import { isPast } from "../system/deadline.ts";
import { modifiedAt, statOf } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import { sessionsStamp } from "../vault/sessions/folder_stamp.ts";
import { CLOCK_SLACK } from "../vault/sessions/recent.ts";
import { isEntry, readStart, sessionNames, sessionPath } from "../vault/sessions/session.ts";
import { readChoices } from "./choices.ts";
import { emptyFolding, foldEvidence, type Folding, settled } from "./evidence.ts";
import { historyOf, type Shown } from "./history.ts";
import { failingPrograms, lessonsCache, type LessonsFile } from "./lesson.ts";
import { agreedRepairs, errorCuesOf } from "./repairs.ts";
import { workingCommands } from "./working.ts";

/** Only this many of the latest sessions count, so that a hook's cost does not grow with history. */
const MOST_SESSIONS = 200;
/**
 * This many of the latest sessions keep their full fold state, because they may still be growing.
 */
const RESUMABLE_SESSIONS = 10;

interface Folded {
  position: FoldPosition;
  folding: Folding;
}

type Sessions = Record<string, Folded>;

/**
 * Folds a session's new entries into `sessions[name]` until the deadline. Returns whether the end
 * of the file was reached.
 */
function foldOn({ env, deadline }: Context, project: string, name: string, all: Sessions): boolean {
  const known = all[name];
  const fold = openFold(sessionPath(env, project, name), known?.position);
  if (fold.isCurrent) return true;
  const folding = known && fold.isResumed ? known.folding : emptyFolding();
  let isWhole = true;
  for (const { text } of fold.lines()) {
    const entry = /"type":"(?:session|tool|result|error|excused)"/.test(text) && parseJson(text);
    if (!isEntry(entry)) continue;
    // Stop only before a tool call, so that a result is never separated from the error entry after
    // it.
    if (entry.type === "tool" && isPast(deadline)) {
      isWhole = false;
      break;
    }
    foldEvidence(folding, entry);
  }
  all[name] = { position: fold.position(), folding };
  return isWhole;
}

/**
 * Drops the state that only further folding needs. If the session grows, it is folded again from
 * the start.
 */
function compacted({ position, folding }: Folded): Folded {
  return {
    position: { ...position, fingerprint: "" },
    folding: { ...settled(folding), runs: [], open: [] },
  };
}

/**
 * Returns the names of the most recently started sessions. To save time, a hook considers only the
 * most recently modified files.
 */
function latestNames({ env, isHook }: Context, project: string): string[] {
  const pathOf = (name: string): string => sessionPath(env, project, name);
  const changed = sessionNames(env, project)
    .map((name) => ({ name, at: modifiedAt(statOf(pathOf(name))) }))
    .sort((a, b) => b.at - a.at);
  const begun = isHook ? changed.slice(0, 2 * MOST_SESSIONS) : changed;
  return begun.map(({ name }) => ({ name, at: readStart(pathOf(name))?.at ?? 0 }))
    .sort((a, b) => b.at - a.at).slice(0, MOST_SESSIONS).map(({ name }) => name);
}

/**
 * Returns the evidence of the sessions that ran commands, latest first. A session dated in the
 * future sorts last.
 */
function shownBy(all: Sessions, now: number): Shown[] {
  const timeOf = ([, { at }]: Shown): number => at > now + CLOCK_SLACK ? 0 : at;
  return Object.entries(all).map(([name, { folding }]): Shown => [name, settled(folding)])
    .filter(([, { at }]) => at > 0).sort((a, b) => timeOf(b) - timeOf(a) || (a[0] < b[0] ? -1 : 1));
}

interface EvidenceFile {
  sessions: Sessions;
  /** The cached `isHarmful` result for each command that was checked in the last rebuild. */
  judged?: [string, boolean][];
}

const hasMore = (now: string[], before: string[]): boolean =>
  now.some((word) => !before.includes(word));

/**
 * Updates the evidence of the latest sessions, or only of `changedSession` if the others are known
 * to be up to date.
 */
function foldSessions(
  context: Context,
  project: string,
  known: Sessions,
  grown: string | undefined,
): { sessions: Sessions; isWhole: boolean } {
  const names = grown ? [grown] : latestNames(context, project);
  const isWhole = names.every((name) => foldOn(context, project, name, known));
  const kept = Object.entries(known).filter(([name]) => grown || names.includes(name))
    .sort(([, a], [, b]) => b.folding.at - a.folding.at).slice(0, MOST_SESSIONS)
    .map(([name, folded], rank) => {
      const isResumable = rank < RESUMABLE_SESSIONS || !folded.position.stamp || name === grown;
      return [name, isResumable ? folded : compacted(folded)];
    });
  return { sessions: Object.fromEntries(kept), isWhole };
}

/**
 * Rebuilds and caches the lessons. `changedSession` names the only session that has changed, if the
 * caller knows it.
 */
function refresh(context: Context, project: string, grown?: string): LessonsFile {
  const { env } = context;
  const stamp = sessionsStamp(env, project);
  const cache = lessonsCache(env, project);
  const evidenceCache = derivedCache<EvidenceFile>(statePath(env, "evidence", project), {
    inPlace: true,
  });
  const [before, evidence] = [cache.previous(), evidenceCache.previous()];
  const isRestCurrent = evidence && cache.current(stamp) && !before?.partial;
  const { sessions, isWhole } = foldSessions(
    context,
    project,
    evidence?.sessions ?? {},
    isRestCurrent ? grown : undefined,
  );
  const { silenced = [] } = readChoices(env, project);
  const history = historyOf(shownBy(sessions, env.now()), new Map(evidence?.judged));
  const lessons = [...agreedRepairs(history), ...workingCommands(history)]
    .filter(({ id }) => !silenced.includes(id));
  const errorCues = errorCuesOf(lessons.filter((lesson) => lesson.kind === "repair"), history);
  evidenceCache.write({ sessions, judged: [...history.judged] });
  const file = cache.write({ lessons, errorCues, partial: !isWhole || undefined }, stamp);
  const addsTriggers = hasMore(failingPrograms(lessons), failingPrograms(before?.lessons ?? [])) ||
    hasMore(errorCues, before?.errorCues ?? []);
  if (!isWhole || addsTriggers) dropTriggers(env);
  return file;
}

/** Rebuilds a project's lessons from its current sessions. */
export function refreshLessons(context: Context, project: string): Promise<LessonsFile> {
  const work = (): LessonsFile => refresh(context, project);
  // In a read-only home the lock cannot be taken, and there are no writes for it to protect.
  return locked(context, `${project}.lessons`, work).catch(work);
}

/** Updates the lessons with the new entries of one session. */
export async function learnFrom(context: Context, project: string, name: string): Promise<void> {
  await locked(context, `${project}.lessons`, () => refresh(context, project, name));
}
