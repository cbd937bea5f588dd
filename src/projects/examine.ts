/** Decides which project a new or changed checkout belongs to. */
import type { Context } from "../home/context.ts";
import {
  commitInOldNote,
  hasUnexaminedCheckout,
  isOldNoteOfRepository,
} from "../migrations/checkout_notes.ts";
import type { Environment } from "../system/environment.ts";
import { checksum } from "../system/hash.ts";
import { DAY } from "../system/time.ts";
import type { Checkout } from "./checkout.ts";
import { chooseByRemote, chooseByRoot } from "./choose_project.ts";
import { readRemotes } from "./git_config.ts";
import {
  allPlaces,
  liveCheckout,
  mayKeepProject,
  placeOfCloneSource,
  sharesMark,
} from "./known_checkouts.ts";
import { bornAt, type Place, repositoryStamp } from "./places.ts";
import { listProjects, rootCommit, storedProject } from "./projects.ts";
import { pathIds } from "./strays.ts";
import { marksOf, type Survey, survey } from "./survey.ts";

/** Whether the checkout at a path is the same checkout that `place` noted there. */
function isSameCheckout(place: Place, checkout: Checkout, facts: Survey): boolean {
  const [marks, born] = [marksOf(checkout), bornAt(checkout.main)];
  const sameFolder = place.born && born ? place.born === born : undefined;
  const wasRepository = !!place.root || !!place.marks?.length || isOldNoteOfRepository(place);
  // The files that a removed worktree or `.git` leaves behind still belong to the project.
  if (!checkout.commonDir) {
    return !wasRepository || sameFolder !== false || place.main !== checkout.main;
  }
  if (!wasRepository) return sameFolder ?? !facts.cloned;
  if (place.marks?.length && marks.length > 0) return sharesMark(place, marks);
  // An amended first commit or an orphan branch gives a new root commit, but git still has the old.
  return facts.hasFormer !== false;
}

/** The note about a repository that has been moved here from a path where it no longer is. */
function noteBeforeMove(env: Environment, marks: string[], commit?: string): Place | undefined {
  return allPlaces(env).find((place) =>
    sharesMark(place, marks) && !liveCheckout(env, place) && place.commit === commit
  );
}

/** The ids of the stored projects whose history starts at this commit. */
function projectsWithRootCommit(env: Environment, commit: string | undefined): string[] {
  return listProjects(env)
    .filter(({ roots }) => commit && roots.some((root) => rootCommit(root) === rootCommit(commit)))
    .map(({ id }) => id);
}

/** Exponential backoff: each time git is too slow again, hooks wait four times as long to retry. */
function backOff({ env }: Context, stamp: string, before?: Place): Place["slow"] {
  const times = (before?.slow?.times ?? 0) + 1;
  return { times, stamp, until: env.now() + Math.min(DAY, times > 1 ? 15_000 * 4 ** times : 0) };
}

/**
 * Works out a checkout's project, and returns the note (a `Place`) that the caller saves for its path.
 * `last` is the previous note at that path, which may be about a repository that has since gone.
 *
 * No single fact identifies a project for good. A folder is moved, or deleted and used again. A
 * remote is added or removed. Unrelated projects that began as clones of one template share a root
 * commit. So the checkout is first recognised by its marks (timestamps in `.git` that survive a move
 * but not a clone), and its previous note then says which project it may keep. To join two projects
 * by mistake would show one project's memory in the other, whereas projects that were wrongly kept
 * apart can be linked later. A doubtful match is therefore only listed in `apart`, for a warning.
 *
 * For example, with something remembered at each step:
 *
 * 1. `~/shop` has commits and no remote. Its project, P, is named after the root commit.
 * 2. It is moved to `~/store`. That path has no note, but the marks find the old note: still P.
 * 3. It gains the remote `github.com/team/shop`. P has no remote and no other checkout, so the
 *    checkout keeps P, and P gets the remote.
 * 4. `~/blog` is cloned from it, and the clone's remote is removed. The clone's `root` is the root
 *    commit plus a hash of its own mark, which names a new project. Its `apart.ids` is `[P]`.
 */
export async function examine(context: Context, checkout: Checkout, last?: Place): Promise<Place> {
  const { env } = context;
  const remotes = checkout.commonDir
    ? readRemotes(checkout.commonDir, env)
    : { urls: [], direct: [], included: [] };
  const { included } = remotes;
  // Taken before git runs, so that a change in the meantime invalidates the note.
  const stampWithoutRoot = repositoryStamp(checkout, false, included);
  const stampWithRoot = repositoryStamp(checkout, true, included);
  const marks = marksOf(checkout);
  const facts = await survey(
    context,
    checkout,
    remotes,
    last?.marks?.length ? undefined : last?.commit ?? last?.root,
    last?.remote,
  );
  const { address, tied, cutLoose, git } = facts;

  // `ownNote` is this checkout's previous note. `before` is the same note, if its project still applies.
  const ownNote = last && isSameCheckout(last, checkout, facts)
    ? last
    : noteBeforeMove(env, marks, facts.commit);
  // A clone whose remote was removed leaves the project that other checkouts still pull from.
  const hasLeft = ownNote?.tied && cutLoose && !mayKeepProject(env, ownNote, checkout);
  const before = hasLeft ? undefined : ownNote;
  const commit = facts.commit ?? ownNote?.commit ?? commitInOldNote(ownNote);

  // Projects that were at this path, or were kept apart before, and are not this checkout's.
  const foreignIds = [...ownNote?.apart?.ids ?? []];
  if (last && last !== before) foreignIds.push(last.id);
  // A new clone does not inherit the memory under its path, unless only the path can name the clone.
  if (!last && facts.cloned && (address || commit)) {
    foreignIds.push(...pathIds(context, checkout).slice(-1).filter((id) => storedProject(env, id)));
  }

  // A new clone of a local folder takes its project from the note about that folder.
  const source = address || before ? undefined : placeOfCloneSource(env, checkout);
  const inherited = before ?? (source?.commit === commit ? source : undefined);
  const root = inherited?.root && commit && rootCommit(inherited.root) === rootCommit(commit)
    ? inherited.root
    : commit && cutLoose
    ? `${commit.slice(0, 40)}-${checksum(marks[0] ?? checkout.main)}`
    : commit;
  const mayKeep = !!before && mayKeepProject(env, before, checkout) &&
    !(facts.cloned && hasUnexaminedCheckout(env, before.id, checkout));
  // Checked before choosing: what a concurrent hook stores under the old id later needs no warning.
  const hadMemory = !!before && !!storedProject(env, before.id);
  const { formerIds, ...identity } = address
    ? await chooseByRemote(context, address, root, before, mayKeep)
    : await chooseByRoot(context, checkout, root, inherited, foreignIds);

  const isOurs = (id: string): boolean => id === identity.id || formerIds.includes(id);
  const related = [...foreignIds, before?.id ?? [], ...projectsWithRootCommit(env, commit)].flat();
  const apartIds = [...new Set(related)]
    .filter((id) => !isOurs(id) && (id !== before?.id || hadMemory));
  const hasNewApartId = apartIds.some((id) => !ownNote?.apart?.ids.includes(id));
  // After a move, a former id with no stored project is freed for the next repository at the old path.
  const hasMoved = !!before && before.main !== checkout.main;
  const stamp = identity.root ? stampWithRoot : stampWithoutRoot;
  return {
    ...identity,
    stamp: git === "answered" ? stamp : undefined,
    included,
    main: checkout.main,
    born: bornAt(checkout.main),
    marks: checkout.commonDir ? marks : ownNote?.marks ?? [],
    commit,
    tied,
    earlier: [...new Set([...before?.earlier ?? [], ...formerIds])].filter((id) =>
      id !== identity.id && !apartIds.includes(id) && (!hasMoved || storedProject(env, id))
    ),
    apart: hasNewApartId
      ? { ids: apartIds, since: env.now() }
      : ownNote?.apart && { ...ownNote.apart, ids: apartIds },
    refused: git === "refused" || undefined,
    slow: git === "slow" ? backOff(context, stampWithRoot, ownNote) : undefined,
  };
}
