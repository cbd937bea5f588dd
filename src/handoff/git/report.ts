/** What git is asked about a piece of work, and what it answers. Both may travel to a server. */

/** The marks that a piece of work may have left in the repository. */
export interface Trace {
  session: string;
  branch?: string;
  /** Another branch that an earlier session of the work was on. */
  earlierBranch?: string;
  worktree?: string;
  /** When the work began, was last active, and last edited a file. */
  began: number;
  at: number;
  editedAt?: number;
  files: string[];
  /** The files that were edited after the work's last commit. */
  uncommitted: string[];
  /** The subjects of its commits, latest first. */
  commits: string[];
  /** Set when it ran commands, which may have changed files that no edit names. */
  ranCommands: boolean;
}

/** The first few of a list, and its length. */
export interface Sample {
  first: string[];
  total: number;
}

export interface Dated {
  subject: string;
  at: number;
}

/** A work tree as it is now. */
export interface TreeState {
  /** "rebase", "merge", "cherry-pick", "revert" or "bisect". */
  underWay?: string;
  conflicts: Sample;
  staged: Sample;
  unstaged: Sample;
  untracked: Sample;
}

/** What has become of a piece of work since its last session. */
export interface Fate {
  /** Whether its last edits are still uncommitted, are in a later commit, or have left no change. */
  edits?: "uncommitted" | "committed" | "none";
  merged?: { into: string; at: number };
  /** The same for the branch of an earlier session. */
  earlierMerged?: { branch: string; into: string; at: number };
  renamedTo?: string;
  /** The branch is `absent` when nothing shows that this repository ever had it. */
  gone?: "deleted" | "absent";
  /** The commits on its branch since. `first` has the subjects of the latest. */
  later?: Sample & { at: number };
  reverted?: Dated[];
  /** The other worktree of this repository that it ran in. */
  worktree?: TreeState & { path: string };
}

export interface GitReport {
  tree?: TreeState;
  stashes?: { total: number; latest: Dated };
  fates: Record<string, Fate>;
  /** Why some or all of this is missing. */
  problem?: string;
}
