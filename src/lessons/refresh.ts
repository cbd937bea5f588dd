/**
 * Keeps each session's cached evidence, and the lessons derived from it, up to date with the vault.
 */
import { type DerivedCache, derivedCache } from "../home/cache/derived.ts";
import { type FoldPosition, openFold } from "../home/cache/folded.ts";
import { watchForErasure } from "../home/cache/erasure.ts";
import { type Context, withNamedLock } from "../home/context.ts";
import { invalidatePrefilter } from "../events/prefilter/invalidate.ts";
import { statePath } from "../home/state.ts";
import { isPast } from "../system/deadline.ts";
import { modifiedAt, statOf } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import { sessionsStamp } from "../vault/sessions/folder_stamp.ts";
import { CLOCK_SLACK_MS } from "../vault/sessions/recent.ts";
import { isEntry, readStart, sessionNames, sessionPath } from "../vault/sessions/session.ts";
import { readChoices } from "./user_choices.ts";
import {
  emptyEvidenceState,
  type EvidenceState,
  foldEvidence,
  withFinishedRunsCounted,
} from "./evidence.ts";
import { withoutBranches } from "./branch_evidence.ts";
import { buildCommandHistory, type CommandHistory, type NamedEvidence } from "./command_history.ts";
import { type Lesson, lessonsCache, type LessonsFile } from "./lesson.ts";
import {
  emptyUsageEvidence,
  foldUsage,
  repeatedRejections,
  type UsageEvidence,
} from "./rejections.ts";
import { agreedRepairs, summariseFixes } from "./repairs.ts";
import { workingCommands } from "./working_commands.ts";

/**
 * Only this many of the latest sessions count, so that a hook's cost does not grow with history.
 */
const MAX_SESSIONS = 200;
/**
 * This many of the latest sessions keep their full fold state, because they may still be growing.
 */
const RESUMABLE_SESSIONS = 10;

interface FoldedSession {
  position: FoldPosition;
  state: EvidenceState;
  usage: UsageEvidence;
}

type FoldedSessions = Record<string, FoldedSession>;

/**
 * Folds a session's new entries into `sessions[name]` until the deadline. Returns whether the end
 * of the file was reached.
 */
function foldNewEntries(
  { env, deadline }: Context,
  project: string,
  name: string,
  sessions: FoldedSessions,
): boolean {
  const saved = sessions[name];
  const fold = openFold(sessionPath(env, project, name), saved?.position);
  if (fold.isCurrent) return true;
  const { state, usage } = saved && fold.isResumed
    ? saved
    : { state: emptyEvidenceState(), usage: emptyUsageEvidence() };
  let isComplete = true;
  for (const { text } of fold.lines()) {
    const entry = /"type":"(?:session|branch|tool|result|error|excused)"/.test(text) &&
      parseJson(text);
    if (!isEntry(entry)) continue;
    // Stop only before a tool call, so that a result is never separated from the error entry after
    // it.
    if (entry.type === "tool" && isPast(deadline)) {
      isComplete = false;
      break;
    }
    foldEvidence(state, entry);
    foldUsage(usage, entry);
  }
  sessions[name] = { position: fold.position(), state, usage };
  return isComplete;
}

/**
 * Drops the state that only further folding needs. If the session grows, it is folded again from
 * the start.
 */
function compacted({ position, state, usage }: FoldedSession): FoldedSession {
  return {
    position: { ...position, fingerprint: "" },
    state: { ...withFinishedRunsCounted(state), pendingRuns: [], unresolved: [] },
    usage: { ...usage, commands: [], finished: undefined },
  };
}

/**
 * Returns the names of the most recently started sessions. To save time, a hook considers only the
 * most recently modified files.
 */
function latestSessionNames({ env, isHook }: Context, project: string): string[] {
  const pathOf = (name: string): string => sessionPath(env, project, name);
  const byMtime = sessionNames(env, project)
    .map((name) => ({ name, at: modifiedAt(statOf(pathOf(name))) }))
    .sort((a, b) => b.at - a.at);
  const considered = isHook ? byMtime.slice(0, 2 * MAX_SESSIONS) : byMtime;
  return considered.map(({ name }) => ({ name, at: readStart(pathOf(name))?.at ?? 0 }))
    .sort((a, b) => b.at - a.at).slice(0, MAX_SESSIONS).map(({ name }) => name);
}

/**
 * Returns the evidence of the sessions that ran commands, latest first. A session dated in the
 * future sorts last.
 */
function evidenceByRecency(sessions: FoldedSessions, now: number): NamedEvidence[] {
  const timeOf = ([, { at }]: NamedEvidence): number => at > now + CLOCK_SLACK_MS ? 0 : at;
  return Object.entries(sessions).map((
    [name, { state }],
  ): NamedEvidence => [name, withFinishedRunsCounted(state)])
    .filter(([, { at }]) => at > 0).sort((a, b) => timeOf(b) - timeOf(a) || (a[0] < b[0] ? -1 : 1));
}

interface EvidenceFile {
  sessions: FoldedSessions;
  /** The cached `isHarmful` result for each command that was checked in the last rebuild. */
  harmVerdicts?: [string, boolean][];
}

function evidenceCacheOf({ env }: Context, project: string): DerivedCache<EvidenceFile> {
  return derivedCache(statePath(env, "evidence", project), { inPlace: true });
}

const dismissedIdsOf = ({ env }: Context, project: string): string[] =>
  readChoices(env, project).silenced ?? [];

/** Derives the lessons that the user has not dismissed. */
function deriveLessons(
  history: CommandHistory,
  sessions: FoldedSessions,
  dismissedIds: string[],
): Lesson[] {
  const repairs = agreedRepairs(history);
  const rejections = repeatedRejections(
    Object.entries(sessions).map(([name, { usage }]) => [name, usage]),
    repairs,
  );
  return [...repairs, ...rejections, ...workingCommands(history)]
    .filter(({ id }) => !dismissedIds.includes(id));
}

const hasNewWords = (now: string[], before: string[]): boolean =>
  now.some((word) => !before.includes(word));

/**
 * Updates the evidence of the latest sessions, or only of `changedSessions` if the others are known
 * to be up to date.
 */
function foldSessions(
  context: Context,
  project: string,
  cachedSessions: FoldedSessions,
  changedSessions: string[] | undefined,
): { sessions: FoldedSessions; isComplete: boolean } {
  const names = changedSessions ?? latestSessionNames(context, project);
  const isComplete = names.every((name) => foldNewEntries(context, project, name, cachedSessions));
  const retained = Object.entries(cachedSessions).filter(([name]) =>
    changedSessions || names.includes(name)
  )
    .sort(([, a], [, b]) => b.state.at - a.state.at).slice(0, MAX_SESSIONS)
    .map(([name, folded], rank) => {
      const isResumable = rank < RESUMABLE_SESSIONS || !folded.position.stamp ||
        changedSessions?.includes(name);
      return [name, isResumable ? folded : compacted(folded)];
    });
  return { sessions: Object.fromEntries(retained), isComplete };
}

/**
 * Rebuilds and caches the lessons. `changedSession` names the only session that has changed, apart
 * from a postponed session, if the caller knows that.
 */
function rebuildLessons(context: Context, project: string, changedSession?: string): LessonsFile {
  const { env } = context;
  const watch = watchForErasure(env);
  const stamp = sessionsStamp(env, project);
  const cache = lessonsCache(env, project);
  const evidenceCache = evidenceCacheOf(context, project);
  const [before, evidence] = [cache.previous(), evidenceCache.previous()];
  const areOthersCurrent = evidence && cache.current(stamp) && !before?.partial;
  const { sessions, isComplete } = foldSessions(
    context,
    project,
    evidence?.sessions ?? {},
    areOthersCurrent && changedSession
      ? [changedSession, before?.postponed?.session ?? changedSession]
      : undefined,
  );
  const history = buildCommandHistory(
    evidenceByRecency(sessions, env.now()),
    new Map(evidence?.harmVerdicts),
  );
  const dismissedIds = dismissedIdsOf(context, project);
  const lessons = deriveLessons(history, sessions, dismissedIds);
  evidenceCache.write({ sessions, harmVerdicts: [...history.harmVerdicts] });
  const file = cache.write(
    { lessons, ...summariseFixes(history, dismissedIds), partial: !isComplete || undefined },
    stamp,
  );
  watch.discardIfErased(statePath(env, "evidence", project), statePath(env, "lessons", project));
  const addsPrefilterWords =
    hasNewWords(file.repairCues.programs, before?.repairCues.programs ?? []) ||
    hasNewWords(file.repairCues.phrases, before?.repairCues.phrases ?? []);
  if (!isComplete || addsPrefilterWords) invalidatePrefilter(env);
  return file;
}

/** Rebuilds a project's lessons from its current sessions. See `rebuildLessons`. */
export function refreshLessons(
  context: Context,
  project: string,
  changedSession?: string,
): Promise<LessonsFile> {
  const work = (): LessonsFile => rebuildLessons(context, project, changedSession);
  // In a read-only home the lock cannot be taken, and there are no writes for it to protect.
  return withNamedLock(context, `${project}.lessons`, work).catch(work);
}

/**
 * Derives the lessons as if no command had run on these branches. The cached evidence must be up to
 * date, as it is after `lessonsOf`.
 */
export function lessonsWithout(context: Context, project: string, branches: Set<string>): Lesson[] {
  const { sessions, harmVerdicts }: EvidenceFile = evidenceCacheOf(context, project).previous() ??
    foldSessions(context, project, {}, undefined);
  const evidence = withoutBranches(evidenceByRecency(sessions, context.env.now()), branches);
  return deriveLessons(
    buildCommandHistory(evidence, new Map(harmVerdicts)),
    sessions,
    dismissedIdsOf(context, project),
  );
}

/** Updates the lessons with the new entries of one session. */
export async function learnFrom(context: Context, project: string, name: string): Promise<void> {
  await withNamedLock(context, `${project}.lessons`, () => rebuildLessons(context, project, name));
}
