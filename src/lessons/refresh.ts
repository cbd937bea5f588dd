/** Keeping each session's evidence, and the lessons made of it, in step with the vault. */
import { type Context, locked } from "../home/context.ts";
import { dropTriggers } from "../events/prefilter/invalidate.ts";
import { statePath } from "../home/state.ts";
import { isPast } from "../system/deadline.ts";
import { attempt } from "../system/errors.ts";
import { modifiedAt, overwriteState, readState, statOf } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import { checksumBefore, readLines } from "../system/lines.ts";
import { CLOCK_SLACK } from "../vault/sessions/recent.ts";
import { isEntry, readStart, sessionNames, sessionPath } from "../vault/sessions/session.ts";
import { readChoices } from "./choices.ts";
import { emptyFolding, foldEvidence, type Folding, settle } from "./evidence.ts";
import { historyOf, type Shown } from "./history.ts";
import { failingPrograms, type LessonsFile, readLessons, VERSION } from "./lesson.ts";
import { agreedRepairs, errorCuesOf } from "./repairs.ts";
import { workingCommands } from "./working.ts";

/** Only this many of the latest sessions count, so that a hook's cost does not grow with history. */
const MOST_SESSIONS = 200;

interface Folded {
  /** How much of the session's file is folded in, and how that part ends. */
  size: number;
  ending: string;
  folding: Folding;
}

type Sessions = Record<string, Folded>;

/** Folds on from where `known` stopped, as far as there is time. Says whether that was all. */
function foldOn({ env, deadline }: Context, project: string, name: string, all: Sessions): boolean {
  const path = sessionPath(env, project, name);
  const size = statOf(path)?.size ?? 0;
  const known = all[name];
  const folded = known && known.size <= size && known.ending === checksumBefore(path, known.size)
    ? known
    : { size: 0, ending: "", folding: emptyFolding() };
  if (folded.size === size) return true;
  let isWhole = true;
  for (const { text = "", end, closed } of readLines(path, folded.size)) {
    if (!closed) break;
    const entry = /"type":"(?:session|tool|result|error|excused)"/.test(text) && parseJson(text);
    // An error line follows its result, so the only safe place to stop is before a call.
    if (isEntry(entry) && entry.type === "tool" && isPast(deadline)) {
      isWhole = false;
      break;
    }
    if (isEntry(entry)) foldEvidence(folded.folding, entry);
    folded.size = end;
  }
  settle(folded.folding);
  all[name] = { ...folded, ending: checksumBefore(path, folded.size) };
  return isWhole;
}

/** The latest sessions by when they began. In a hurry, of those that changed last. */
function latestNames({ env, isHook }: Context, project: string): string[] {
  const pathOf = (name: string): string => sessionPath(env, project, name);
  const changed = sessionNames(env, project)
    .map((name) => ({ name, at: modifiedAt(statOf(pathOf(name))) }))
    .sort((a, b) => b.at - a.at);
  const begun = isHook ? changed.slice(0, 2 * MOST_SESSIONS) : changed;
  return begun.map(({ name }) => ({ name, at: readStart(pathOf(name))?.at ?? 0 }))
    .sort((a, b) => b.at - a.at).slice(0, MOST_SESSIONS).map(({ name }) => name);
}

/** The sessions that ran commands, latest first. One dated in the future is not the latest. */
function shownBy(all: Sessions, now: number): Shown[] {
  const timeOf = ([, { at }]: Shown): number => at > now + CLOCK_SLACK ? 0 : at;
  return Object.entries(all).map(([name, { folding }]): Shown => [name, folding])
    .filter(([, { at }]) => at > 0).sort((a, b) => timeOf(b) - timeOf(a) || (a[0] < b[0] ? -1 : 1));
}

interface EvidenceFile {
  version: number;
  sessions: Sessions;
  /** Whether each command is harmful, of those that the lessons were last made from. */
  judged?: [string, boolean][];
}

function readEvidence({ env }: Context, project: string): EvidenceFile | undefined {
  const kept = readState<EvidenceFile>(statePath(env, "evidence", project));
  return kept?.version === VERSION ? kept : undefined;
}

const hasMore = (now: string[], before: string[]): boolean =>
  now.some((word) => !before.includes(word));

function save(
  { env }: Context,
  project: string,
  { sessions, judged }: Omit<EvidenceFile, "version">,
  { before, isWhole }: { before: LessonsFile | undefined; isWhole: boolean },
): LessonsFile {
  const shown = shownBy(sessions, env.now());
  // Only a session that is going on can still mend what it left open.
  for (const [name] of shown.slice(10)) Object.assign(sessions[name]?.folding ?? {}, { open: [] });
  const { silenced = [] } = readChoices(env, project);
  const history = historyOf(shown, new Map(judged));
  const lessons = [...agreedRepairs(history), ...workingCommands(history)]
    .filter(({ id }) => !silenced.includes(id));
  const errorCues = errorCuesOf(lessons.filter((lesson) => lesson.kind === "repair"), history);
  const file: LessonsFile = {
    version: VERSION,
    lessons,
    errorCues,
    partial: !isWhole || undefined,
  };
  attempt(() => {
    const evidence: EvidenceFile = { version: VERSION, sessions, judged: [...history.judged] };
    overwriteState(statePath(env, "evidence", project), evidence);
    overwriteState(statePath(env, "lessons", project), file);
  });
  const addsTriggers = hasMore(failingPrograms(lessons), failingPrograms(before?.lessons ?? [])) ||
    hasMore(errorCues, before?.errorCues ?? []);
  if (!isWhole || addsTriggers) dropTriggers(env);
  return file;
}

/** Folds in the latest sessions, or only `grown` where the others are known to be up to date. */
function refresh(context: Context, project: string, grown?: string): LessonsFile {
  const before = readLessons(context.env, project);
  const evidence = readEvidence(context, project);
  const known = evidence?.sessions ?? {};
  const isRestCurrent = grown && evidence?.sessions && before && !before.partial;
  const names = isRestCurrent ? [grown] : latestNames(context, project);
  const isWhole = names.every((name) => foldOn(context, project, name, known));
  const kept = isRestCurrent
    ? Object.entries(known).sort(([, a], [, b]) => b.folding.at - a.folding.at)
    : Object.entries(known).filter(([name]) => names.includes(name));
  const sessions = Object.fromEntries(kept.slice(0, MOST_SESSIONS));
  return save(context, project, { ...evidence, sessions }, { before, isWhole });
}

/** Makes a project's lessons from its sessions as they are now. */
export function refreshLessons(context: Context, project: string): Promise<LessonsFile> {
  const work = (): LessonsFile => refresh(context, project);
  // In a home that cannot be written there is no lock, and nothing to guard.
  return locked(context, `${project}.lessons`, work).catch(work);
}

/** Takes in what one session has added. */
export async function learnFrom(context: Context, project: string, name: string): Promise<void> {
  await locked(context, `${project}.lessons`, () => refresh(context, project, name));
}
