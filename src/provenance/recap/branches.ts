/** The repository's recent commits, and which branches contain each commit. */
import { USUAL_BASES } from "../../vault/records/saved_on.ts";
import type { GitCommit } from "../evidence.ts";
import type { Repository } from "../repository.ts";
import { isDistinctive } from "../subjects.ts";

/** How many of a commit's nearest ancestors are compared with the commit. */
const MAX_ANCESTORS = 150;

interface Landing {
  into: string;
  unpushed?: boolean;
}

export interface Branches {
  /** Newest first. */
  commits: GitCommit[];
  /** The branch that work is usually merged into. */
  defaultBranch?: string;
  ancestorsOf(commit: GitCommit): GitCommit[];
  /**
   * Returns the base branch (the default branch, or a branch with a usual name) that contains the
   * commit. `unpushed` is set if that branch is at a remote too, and lacks the commit there.
   */
  baseContaining(id: string): Landing | undefined;
  /** Like `baseContaining`, for a later commit whose message lists the commit's subject. */
  baseWithSquashOf(id: string): Landing | undefined;
  /** Returns a local or remote branch that contains the commit: `preferred` if that branch does. */
  branchContaining(id: string, preferred: string | undefined): string | undefined;
  /** Returns the newest of a branch's local and remote tips, if it is among `commits`. */
  tipOf(branch: string): GitCommit | undefined;
}

/** Reads the commits of all branches since a time. Files are listed up to `filesUntil`. */
export async function readBranches(
  repository: Repository,
  since: number,
  filesUntil: number,
): Promise<Branches> {
  const [tips, commits] = await Promise.all([
    repository.branchTips(),
    repository.recentCommits(since, filesUntil),
  ]);
  const byId = new Map(commits.map((commit) => [commit.id, commit]));
  const walk = (ids: string[], maxCount = Infinity): Set<string> => {
    const reached = new Set(ids);
    for (const id of reached) {
      if (reached.size > maxCount) break;
      for (const parent of byId.get(id)?.parents ?? []) reached.add(parent);
    }
    return reached;
  };
  const reachable = new Map<string, Set<string>>();
  const contains = ({ id: tip }: { id: string }, id: string): boolean => {
    if (!reachable.has(tip)) reachable.set(tip, walk([tip]));
    return !!reachable.get(tip)?.has(id);
  };
  const tipsByName = Map.groupBy(tips, ({ name }) => name);
  const bases = [
    ...tips.filter(({ isDefault }) => isDefault).map(({ name }) => name),
    ...USUAL_BASES,
  ]
    .filter((name) => tipsByName.has(name));
  const branches: Branches = {
    commits,
    defaultBranch: bases[0],
    ancestorsOf: ({ parents }) =>
      [...walk(parents, MAX_ANCESTORS)].flatMap((id) => byId.get(id) ?? []),
    baseContaining(id) {
      const into = bases.find((name) => tipsByName.get(name)?.some((tip) => contains(tip, id)));
      const remoteTips = tipsByName.get(into ?? "")?.filter(({ isRemote }) => isRemote) ?? [];
      const isUnpushed = remoteTips.length > 0 && !remoteTips.some((tip) => contains(tip, id));
      return into ? { into, unpushed: isUnpushed || undefined } : undefined;
    },
    baseWithSquashOf(id) {
      const { subject = "", authoredAt = Infinity, files = [] } = byId.get(id) ?? {};
      const squashes = !isDistinctive(subject)
        ? []
        : commits.filter((later) =>
          later.committedAt >= authoredAt && `\n${later.body}\n`.includes(`\n* ${subject}\n`) &&
          // Files are read only for the commits near the period.
          (later.files.length === 0 || later.files.some((path) => files.includes(path)))
        );
      return squashes.map((squash) => branches.baseContaining(squash.id)).find(Boolean);
    },
    branchContaining(id, preferred) {
      const holders = tips.filter((tip) => contains(tip, id));
      // In a stack of branches, a commit belongs to the shortest branch that has it.
      const lengthOf = (tip: { id: string }): number => reachable.get(tip.id)?.size ?? 0;
      return (holders.find(({ name }) => name === preferred) ??
        holders.sort((a, b) => lengthOf(a) - lengthOf(b))[0])?.name;
    },
    tipOf: (branch) =>
      tipsByName.get(branch)?.flatMap(({ id }) => byId.get(id) ?? [])
        .sort((a, b) => b.committedAt - a.committedAt)[0],
  };
  return branches;
}
