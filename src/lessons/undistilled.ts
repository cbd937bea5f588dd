/** Tracks which session entries are new since the last `distill --done`. */
import type { Context } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import { teammateFinder } from "../projects/author.ts";
import type { Project } from "../projects/projects.ts";
import { readState, statOf, writeState } from "../system/files.ts";
import { type Entry, readEntries, sessionNames, sessionPath } from "../vault/sessions/session.ts";
import { candidatesIn, type DistillCandidate } from "./distill_candidates.ts";
import { changeChoices } from "./user_choices.ts";

/**
 * For each session, the file's size and the time of the last entry when the session was last
 * distilled.
 */
type DistilledMarks = Record<string, [size: number, at: number]>;

interface GrownSession {
  name: string;
  size: number;
  entries: Entry[];
  /** The index of the first new entry. */
  firstNewIndex: number;
}

function* grownSessions(
  { env }: Context,
  project: string,
  marks: DistilledMarks,
): Generator<GrownSession> {
  for (const name of sessionNames(env, project)) {
    const path = sessionPath(env, project, name);
    const size = statOf(path)?.size ?? 0;
    const [distilledSize, at = -1] = marks[name] ?? [];
    if (size === distilledSize) continue;
    const entries = readEntries(path);
    const firstNewIndex = entries.findIndex((entry) => entry.at > at);
    if (firstNewIndex >= 0) yield { name, size, entries, firstNewIndex };
  }
}

const readMarks = ({ env }: Context, project: string): DistilledMarks =>
  readState<DistilledMarks>(statePath(env, "distillProgress", project)) ?? {};

export async function undistilledCandidates(
  context: Context,
  project: Project,
): Promise<{ sessions: number; candidates: DistillCandidate[] }> {
  const teammateOf = teammateFinder(context, project);
  const candidatesBySession: DistillCandidate[][] = [];
  for (
    const { name, entries, firstNewIndex } of grownSessions(
      context,
      project.id,
      readMarks(context, project.id),
    )
  ) {
    // Teammates distill their own sessions. Here a teammate's words would be mistaken for the
    // user's.
    if (entries[0]?.type === "session" && await teammateOf(entries[0].author)) continue;
    // A subagent's prompts come from another model and not from the user, so only its failures
    // count.
    const isUserSession = !(entries[0]?.type === "session" && entries[0].background);
    candidatesBySession.push(
      candidatesIn(name, entries, firstNewIndex).filter(({ kind }) =>
        isUserSession || kind === "failure"
      ),
    );
  }
  return { sessions: candidatesBySession.length, candidates: candidatesBySession.flat() };
}

/** Marks everything stored so far as distilled, and returns how many sessions had new entries. */
export async function markDistilled(context: Context, project: string): Promise<number> {
  const marks = readMarks(context, project);
  let sessions = 0;
  for (const { name, size, entries } of grownSessions(context, project, marks)) {
    marks[name] = [size, entries.reduce((latest, { at }) => Math.max(latest, at), 0)];
    sessions++;
  }
  writeState(statePath(context.env, "distillProgress", project), marks);
  await changeChoices(context, project, () => ({ distilled: context.env.now() }));
  return sessions;
}
