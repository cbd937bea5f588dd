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
  allCheckoutNotes,
  existingCheckout,
  mayKeepProject,
  noteOfCloneSource,
  sharesMark,
} from "./known_checkouts.ts";
import { birthTimeOf, type CheckoutNote, repositoryStamp } from "./checkout_note.ts";
import { listProjects, rootCommit, storedProject } from "./projects.ts";
import { pathIds } from "./orphaned_projects.ts";
import { type CheckoutFacts, gatherCheckoutFacts, repositoryMarks } from "./checkout_facts.ts";

/** Whether the checkout now at a path is the same checkout that `note` was saved for. */
function isSameCheckout(note: CheckoutNote, checkout: Checkout, facts: CheckoutFacts): boolean {
  const [marks, birthTime] = [repositoryMarks(checkout), birthTimeOf(checkout.main)];
  const isSameFolder = note.born && birthTime ? note.born === birthTime : undefined;
  const wasRepository = !!note.root || !!note.marks?.length || isOldNoteOfRepository(note);
  // The files that a removed worktree or `.git` leaves behind still belong to the project.
  if (!checkout.commonDir) {
    return !wasRepository || isSameFolder !== false || note.main !== checkout.main;
  }
  if (!wasRepository) return isSameFolder ?? !facts.isClone;
  if (note.marks?.length && marks.length > 0) return sharesMark(note, marks);
  // An amended first commit or an orphan branch gives a new root commit, but git still has the old.
  return facts.hasFormerCommit !== false;
}

/** Finds the note of a repository that has been moved here and is gone from its old path. */
function noteBeforeMove(
  env: Environment,
  marks: string[],
  commit?: string,
): CheckoutNote | undefined {
  return allCheckoutNotes(env).find((note) =>
    sharesMark(note, marks) && !existingCheckout(env, note) && note.commit === commit
  );
}

/** The ids of the stored projects whose history starts at this commit. */
function projectsWithRootCommit(env: Environment, commit: string | undefined): string[] {
  return listProjects(env)
    .filter(({ roots }) => commit && roots.some((root) => rootCommit(root) === rootCommit(commit)))
    .map(({ id }) => id);
}

/** Exponential backoff: each time git is too slow again, hooks wait four times as long to retry. */
function backOff(
  { env }: Context,
  stamp: string,
  previousNote?: CheckoutNote,
): CheckoutNote["slow"] {
  const times = (previousNote?.slow?.times ?? 0) + 1;
  return { times, stamp, until: env.now() + Math.min(DAY, times > 1 ? 15_000 * 4 ** times : 0) };
}

/**
 * Works out a checkout's project, and returns the note that the caller saves for its path.
 * `noteAtPath` is the previous note at that path, which may describe a repository that has gone.
 *
 * No single fact identifies a project for good. A folder is moved, or deleted and used again. A
 * remote is added or removed. Unrelated projects that began as clones of one template share a root
 * commit. So the checkout is first recognised by its marks (timestamps in `.git` that survive a
 * move but not a clone), and its previous note then says which project it may keep. To join two
 * projects by mistake would show one project's memory in the other, whereas projects that were
 * wrongly kept apart can be linked later. A doubtful match is therefore only listed in `apart`, for
 * a warning.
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
export async function examineCheckout(
  context: Context,
  checkout: Checkout,
  noteAtPath?: CheckoutNote,
): Promise<CheckoutNote> {
  const { env } = context;
  const remotes = checkout.commonDir
    ? readRemotes(checkout.commonDir, env)
    : { urls: [], direct: [], watched: [], unconfirmed: [] };
  const { watched } = remotes;
  // Taken before git runs, so that a change in the meantime invalidates the note.
  const stampWithoutRoot = repositoryStamp(checkout, false, watched);
  const stampWithRoot = repositoryStamp(checkout, true, watched);
  const marks = repositoryMarks(checkout);
  const facts = await gatherCheckoutFacts(
    context,
    checkout,
    remotes,
    noteAtPath?.marks?.length ? undefined : noteAtPath?.commit ?? noteAtPath?.root,
    noteAtPath?.remote,
  );
  const { address, hasAnyRemote, remoteRemoved, git } = facts;

  // `ownNote` is this checkout's previous note. `applicableNote` is the same note, unless the
  // checkout has left the note's project.
  const ownNote = noteAtPath && isSameCheckout(noteAtPath, checkout, facts)
    ? noteAtPath
    : noteBeforeMove(env, marks, facts.commit);
  // A clone whose remote was removed leaves the project that other checkouts still pull from.
  const hasLeftProject = ownNote?.tied && remoteRemoved && !mayKeepProject(env, ownNote, checkout);
  const applicableNote = hasLeftProject ? undefined : ownNote;
  const commit = facts.commit ?? ownNote?.commit ?? commitInOldNote(ownNote);

  // Projects that were at this path, or were kept apart before, and are not this checkout's.
  const foreignIds = [...ownNote?.apart?.ids ?? []];
  if (noteAtPath && noteAtPath !== applicableNote) foreignIds.push(noteAtPath.id);
  // A new clone does not inherit the memory under its path, unless only the path can name the
  // clone.
  if (!noteAtPath && facts.isClone && (address || commit)) {
    foreignIds.push(...pathIds(context, checkout).slice(-1).filter((id) => storedProject(env, id)));
  }

  // A new clone of a local folder takes its project from the note about that folder.
  const sourceNote = address || applicableNote ? undefined : noteOfCloneSource(env, checkout);
  const inheritedNote = applicableNote ?? (sourceNote?.commit === commit ? sourceNote : undefined);
  const root =
    inheritedNote?.root && commit && rootCommit(inheritedNote.root) === rootCommit(commit)
      ? inheritedNote.root
      : commit && remoteRemoved
      ? `${commit.slice(0, 40)}-${checksum(marks[0] ?? checkout.main)}`
      : commit;
  const mayKeep = !!applicableNote && mayKeepProject(env, applicableNote, checkout) &&
    !(facts.isClone && hasUnexaminedCheckout(env, applicableNote.id, checkout));
  // Checked before choosing: what a concurrent hook stores under the old id later needs no warning.
  const hadMemory = !!applicableNote && !!storedProject(env, applicableNote.id);
  const { formerIds, ...identity } = address
    ? await chooseByRemote(context, address, root, applicableNote, mayKeep)
    : await chooseByRoot(context, checkout, root, inheritedNote, foreignIds);

  const isOurs = (id: string): boolean => id === identity.id || formerIds.includes(id);
  const related = [...foreignIds, applicableNote?.id ?? [], ...projectsWithRootCommit(env, commit)]
    .flat();
  const apartIds = [...new Set(related)]
    .filter((id) => !isOurs(id) && (id !== applicableNote?.id || hadMemory));
  const hasNewApartId = apartIds.some((id) => !ownNote?.apart?.ids.includes(id));
  // After a move, a former id with no stored project is freed for the next repository at the old
  // path.
  const hasMoved = !!applicableNote && applicableNote.main !== checkout.main;
  const stamp = identity.root ? stampWithRoot : stampWithoutRoot;
  return {
    ...identity,
    stamp: git === "answered" ? stamp : undefined,
    watched,
    main: checkout.main,
    born: birthTimeOf(checkout.main),
    marks: checkout.commonDir ? marks : ownNote?.marks ?? [],
    commit,
    tied: hasAnyRemote,
    earlier: [...new Set([...applicableNote?.earlier ?? [], ...formerIds])].filter((id) =>
      id !== identity.id && !apartIds.includes(id) && (!hasMoved || storedProject(env, id))
    ),
    apart: hasNewApartId
      ? { ids: apartIds, since: env.now() }
      : ownNote?.apart && { ...ownNote.apart, ids: apartIds },
    leftOnServer: applicableNote?.leftOnServer,
    refused: git === "refused" || undefined,
    slow: git === "slow" ? backOff(context, stampWithRoot, ownNote) : undefined,
  };
}
