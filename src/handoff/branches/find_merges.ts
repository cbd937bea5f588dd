/**
 * Asks git whether the work on other branches has reached this checkout or the default branch.
 *
 * A merge or a fast-forward keeps the branch's commits, but a squash or a rebase replaces them. The
 * branch may then be deleted and its commits pruned, or they were never fetched. So the evidence is
 * tried in three steps, and a dearer step runs only for the work that is still undecided:
 *
 * 1. Ancestry: the targets contain a commit that holds the work.
 * 2. Messages: a merge names the branch, or commits repeat the subjects of all its commits.
 * 3. Contents: a commit makes the same changes as the branch.
 *
 * For example, a record is saved on `queue` at the commit "Send orders through the queue". A
 * teammate's clone never has that commit, only the squash "Add the queue (#12)", whose body lists
 * the subject. Step 2 finds the squash by the subject's hash. If the list was deleted from the
 * message, nothing is found. The branch is gone too, so the state is unknown, and not unmerged.
 */
import type { Context } from "../../home/context.ts";
import type { Checkout } from "../../projects/checkout.ts";
import { exists } from "../../system/files.ts";
import { DAY } from "../../system/time.ts";
import { COMMIT_ID, subjectHashOf } from "../../vault/records/saved_on.ts";
import { isSquashOrRebaseOf, mergedBranchOf, subjectsIn } from "../git/branch_fate.ts";
import { type Commit, type GitHistory, reachableFrom } from "../git/history.ts";
import { type BranchTrail, isNoEarlier, trailOf } from "./branch_trail.ts";
import type { BranchState, BranchWork } from "./branch_work.ts";
import { NoAnswerFromGit, openRepository, type Repository } from "./repository.ts";

type Commits = GitHistory["commits"];

/** How many of a branch's files are compared, and with how many commits line by line. */
const MAX_COMPARED = { files: 8, commits: 5 };

/** A piece of work whose commits the targets do not contain. */
interface Undecided extends BranchTrail {
  /**
   * For each commit that may hold the work, that commit and its ancestors which the targets lack,
   * newest first.
   */
  versions: Commit[][];
  /** Whether the repository has the commit at which the record was saved. */
  hasSavedCommit: boolean;
  /** The earliest time at which the branch can have been merged. */
  earliest: number;
}

/** Whether the work's commit comes after `id`, so that merging `id` did not merge the work. */
function precedesWork(commits: Commits, id: string | undefined, { commit }: BranchWork): boolean {
  return !!id && id !== commit && reachableFrom({ commits }, commit).has(id);
}

/** Step 1. Returns the trails that ancestry does not show to be merged. */
async function withoutContained(
  repository: Repository,
  trails: BranchTrail[],
  targets: string[],
): Promise<{ undecided: Undecided[]; unmerged: Commits }> {
  const ids = [
    ...new Set(
      trails.flatMap(({ work, tips, holders, merges }) =>
        [work.commit ?? [], tips, holders, merges].flat()
      ),
    ),
  ].filter((id) => COMMIT_ID.test(id));
  const [existing, unmerged] = await Promise.all([
    repository.existing(ids),
    repository.unmergedCommits(ids, targets),
  ]);
  const positions = new Map([...unmerged.keys()].map((id, index) => [id, index]));
  const unmergedUpTo = (tip: string): Commit[] =>
    [...reachableFrom({ commits: unmerged }, tip)].flatMap((id) => unmerged.get(id) ?? [])
      .sort((a, b) => (positions.get(a.id) ?? 0) - (positions.get(b.id) ?? 0));
  const undecided = trails.flatMap((trail): Undecided | [] => {
    const { work, tips, holders, merges } = trail;
    const isLateEnough = (id: string): boolean => !precedesWork(unmerged, id, work);
    const isMerged = (id: string): boolean => existing.has(id) && !unmerged.has(id);
    // The reflog's merges count only when no commit says more, since a branch can be merged twice.
    const hasUnmergedCommit = unmerged.has(work.commit ?? "") ||
      tips.some((id) => unmerged.has(id));
    if ([...holders, ...hasUnmergedCommit ? [] : merges].filter(isLateEnough).some(isMerged)) {
      return [];
    }
    const versions = [...new Set([...tips, ...holders])].filter(isLateEnough).map(unmergedUpTo)
      .filter((commits) => commits.length > 0);
    const hasSavedCommit = existing.has(work.commit ?? "");
    if (trail.isEmpty && !trail.exists && versions.length === 0) return [];
    // A record is often saved after the merge, while the branch is still checked out.
    const earliest = Math.min(work.since - DAY, ...versions.map(([tip]) => tip?.at ?? Infinity));
    return { ...trail, versions, hasSavedCommit, earliest };
  });
  return { undecided, unmerged };
}

function addTo(lists: Map<string, Commit[]>, key: string | undefined, commit: Commit): void {
  if (key && !lists.get(key)?.push(commit)) lists.set(key, [commit]);
}

/**
 * Step 2. Returns the trails that the targets' commit messages show to be merged. One repeated
 * subject is not enough: a single commit may have been cherry-picked, and a subject such as "Update
 * dependencies" recurs. So each commit needs a copy, which changes some file of the branch.
 */
async function mergedByMessage(
  repository: Repository,
  trails: Undecided[],
  targets: Commits,
  unmerged: Commits,
): Promise<Undecided[]> {
  const mergesByBranch = new Map<string, Commit[]>();
  const bySubjectHash = new Map<string, Commit[]>();
  for (const commit of targets.values()) {
    addTo(mergesByBranch, mergedBranchOf(commit), commit);
    for (const subject of subjectsIn(commit)) {
      addTo(bySubjectHash, subject && subjectHashOf(subject), commit);
    }
  }
  const commits = new Map([...targets, ...unmerged]);
  const repeating = (subjectHash: string | undefined, since: number): Commit[] =>
    bySubjectHash.get(subjectHash ?? "")?.filter(({ at }) => at >= since) ?? [];
  const copiesOf = ({ subject, at }: Commit): Commit[] => repeating(subjectHashOf(subject), at);
  const repeatedVersions = ({ versions }: Undecided): Commit[][] =>
    versions.map((version) => version.filter(({ parents }) => parents.length < 2))
      .filter((own) => own.length > 0 && own.every((commit) => copiesOf(commit).length > 0));
  const repeated = trails.flatMap(repeatedVersions).flat();
  await repository.addBlobs([...repeated, ...repeated.flatMap(copiesOf)]);
  const isCopied = (own: Commit[]): boolean => {
    const files = own.flatMap(({ blobs }) => [...blobs.keys()]);
    return files.length === 0 ||
      own.every((commit) =>
        copiesOf(commit).some(({ blobs }) => files.some((path) => blobs.has(path)))
      );
  };
  return trails.filter((trail) => {
    const { work, name, versions, hasSavedCommit, earliest, reusedAt = Infinity } = trail;
    const isSubjectRepeated = repeating(work.subjectHash, earliest).length > 0;
    if (isSubjectRepeated && !hasSavedCommit) return true;
    // Names are reused, so a merge must also have brought the subject of the work's own commit.
    const isNamedByMerge = (!work.subjectHash || isSubjectRepeated) && [work.branch, name]
      .flatMap((branch) => mergesByBranch.get(branch ?? "") ?? [])
      .some(({ at, parents: [, merged] }) =>
        // If the branch went on after this merge, the work is in the later commits.
        merged === work.commit ? versions.length === 0 : at < reusedAt &&
          isNoEarlier(at, hasSavedCommit ? work.since : work.until) &&
          !precedesWork(commits, merged, work)
      );
    return isNamedByMerge || repeatedVersions(trail).some(isCopied);
  });
}

/** Returns some of the files that the commits change, the latest changes first. */
const comparedFiles = (version: Commit[]): string[] =>
  [...new Set(version.flatMap(({ blobs }) => [...blobs.keys()]))]
    .filter((path) => !/^"|[\r\n]/.test(path)).slice(0, MAX_COMPARED.files);

/**
 * Step 3. Returns the greatest share, from 0 to 1, of the version's changes that one commit in the
 * targets makes too. Files are compared by their contents first. If the target changed the same
 * files before the squash, the contents differ, and so the changed lines are compared.
 */
async function copiedShare(
  repository: Repository,
  version: Commit[],
  targets: Commits,
): Promise<number> {
  const [tip] = version;
  if (!tip) return 0;
  const files = comparedFiles(version);
  const later = [...targets.values()].filter(({ at }) => at >= tip.at);
  const compared = version.map((commit) => (
    { ...commit, blobs: new Map([...commit.blobs].filter(([path]) => files.includes(path))) }
  ));
  const candidates = later.filter(({ blobs }) => files.some((path) => blobs.has(path)));
  if (candidates.some((commit) => isSquashOrRebaseOf(commit, compared, undefined))) return 1;
  const withSameFiles = candidates.filter(({ blobs }) => files.every((path) => blobs.has(path)))
    .slice(-MAX_COMPARED.commits);
  if (withSameFiles.length === 0) return 0;
  const own = new Set(version.map(({ id }) => id));
  const bases = version.flatMap(({ parents }) => parents).filter((id) => !own.has(id));
  const lines = await repository.changedLines(
    [{ ...tip, parents: bases }, ...withSameFiles],
    files,
  );
  const ownLines = [...lines.get(tip.id) ?? []];
  const shares = withSameFiles.map(({ id }) =>
    ownLines.filter((line) => lines.get(id)?.has(line)).length / Math.max(1, ownLines.length)
  );
  return Math.max(...shares);
}

async function decide(
  repository: Repository,
  checkout: Checkout,
  works: BranchWork[],
  states: Map<BranchWork, BranchState>,
): Promise<void> {
  const refs = await repository.refs();
  const trails = works.map((work) => trailOf(refs, work))
    .filter(({ name }) => !name || name !== checkout.branch);
  let { undecided, unmerged } = await withoutContained(repository, trails, refs.targets);
  const openWorks = new Set(undecided.map(({ work }) => work));
  for (const work of works) if (!openWorks.has(work)) states.set(work, "merged");
  if (undecided.length === 0) return;

  const earliestOf = (trails: Undecided[]) => Math.min(...trails.map(({ earliest }) => earliest));
  const targets = await repository.targetCommits(refs.targets, earliestOf(undecided));
  const merged = new Set(await mergedByMessage(repository, undecided, targets, unmerged));
  for (const trail of undecided) {
    if (merged.has(trail)) states.set(trail.work, "merged");
    else if (trail.versions.length === 0) states.set(trail.work, "unknown");
  }
  undecided = undecided.filter(({ work }) => !states.has(work));
  if (undecided.length === 0) return;

  const versions = undecided.flatMap(({ versions }) => versions);
  const tips = new Set(versions.flatMap(([tip]) => tip?.id ?? []));
  await repository.addUnmergedBlobs(unmerged, [...tips], refs.targets);
  const files = [...new Set(versions.flatMap(comparedFiles))];
  if (files.length > 0 && targets.size > 0) {
    await repository.addTargetBlobs(targets, refs.targets, earliestOf(undecided), files);
  }
  // In a shallow clone, the merge may be among the commits that were not fetched.
  const isShallow = exists(`${checkout.commonDir}/shallow`);
  const shareByTip = new Map<Commit | undefined, number>();
  for (const trail of undecided) {
    for (const version of trail.versions.filter(([tip]) => !shareByTip.has(tip))) {
      shareByTip.set(version[0], await copiedShare(repository, version, targets));
    }
    const share = Math.max(...trail.versions.map(([tip]) => shareByTip.get(tip) ?? 0));
    // A commit with most of the changes may be a squash in which conflicts were resolved.
    const isUnmerged = share < 0.5 && !isShallow && trail.exists;
    states.set(trail.work, share === 1 ? "merged" : isUnmerged ? "unmerged" : "unknown");
  }
}

/** Returns the state of each piece of work, as far as git answered by the context's deadline. */
export async function findMerges(
  context: Context,
  checkout: Checkout,
  works: BranchWork[],
): Promise<Map<BranchWork, BranchState>> {
  const states = new Map<BranchWork, BranchState>();
  await decide(openRepository(context, checkout), checkout, works, states).catch((error) => {
    if (!(error instanceof NoAnswerFromGit)) throw error;
  });
  return states;
}
