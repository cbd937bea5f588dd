/** The schemas of a standpoint and of git's report. Their types are inferred from these. */
import * as z from "zod/mini";
import { isProjectId } from "../home/layout.ts";
import { optionalText, text } from "../system/schemas.ts";

const maybe = optionalText(4096);

/** The first few items of a list, and the length of the whole list. */
export const SAMPLE = z.object({ first: z.array(text(8192)), total: z.number() });

export const DATED = z.object({ subject: text(4096), at: z.number() });

/** A work tree as it is now. */
export const TREE_STATE = z.object({
  /** "rebase", "merge", "cherry-pick", "revert" or "bisect". */
  underWay: maybe,
  conflicts: SAMPLE,
  staged: SAMPLE,
  unstaged: SAMPLE,
  untracked: SAMPLE,
});

/** What has become of a piece of work since its last session. */
export const FATE = z.object({
  /** Whether its last edits are still uncommitted, are in a later commit, or have left no change. */
  edits: z.optional(z.enum(["uncommitted", "committed", "none"])),
  merged: z.optional(z.object({ into: text(4096), at: z.number() })),
  /** The same for the branch of an earlier session. */
  earlierMerged: z.optional(z.object({ branch: text(4096), into: text(4096), at: z.number() })),
  renamedTo: maybe,
  /** The branch is `absent` when nothing shows that this repository ever had it. */
  gone: z.optional(z.enum(["deleted", "absent"])),
  /** The commits on its branch since. `first` has the subjects of the latest. */
  later: z.optional(z.object({ ...SAMPLE.shape, at: z.number() })),
  reverted: z.optional(z.array(DATED)),
  /** The other worktree of this repository that it ran in. */
  worktree: z.optional(z.object({ ...TREE_STATE.shape, path: text(4096) })),
});

export const GIT_REPORT = z.object({
  tree: z.optional(TREE_STATE),
  stashes: z.optional(z.object({ total: z.number(), latest: DATED })),
  fates: z.record(text(200), FATE),
  /** Why some or all of the report is missing. */
  problem: maybe,
});

export const STANDPOINT = z.object({
  branch: maybe,
  /** The working folder from the top of the work tree, and the monorepo's package that holds it. */
  folder: maybe,
  package: maybe,
  /** The project of a folder above this checkout, and the path from that folder to here. */
  enclosing: z.optional(
    z.object({ project: text(80).check(z.refine(isProjectId)), path: text(4096) }),
  ),
  /** The session that `carryover resume` has picked for this checkout. */
  chosen: maybe,
  /** The reader's own session. If it has work, as after a compaction, that work is its handoff. */
  own: maybe,
  /** The session of an agent that asks during a turn. That turn is not interrupted. */
  asking: maybe,
  /** What git shows, where another machine has asked it. */
  git: z.optional(GIT_REPORT),
});
