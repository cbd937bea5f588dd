/**
 * Schemas of the reader's standpoint and of the git report. Their types are inferred from these
 * schemas.
 */
import * as z from "zod/mini";
import { isProjectId } from "../home/layout.ts";
import { optionalText, text } from "../system/schemas.ts";

const optionalString = optionalText(4096);

/** The first few items of a list, and the length of the whole list. */
export const LIST_SAMPLE = z.object({ first: z.array(text(8192)), total: z.number() });

/** The subject and time of a commit or a stash. */
export const DATED_SUBJECT = z.object({ subject: text(4096), at: z.number() });

/** The current state of a work tree. */
export const TREE_STATE = z.object({
  /** The operation in progress: "rebase", "merge", "cherry-pick", "revert" or "bisect". */
  underWay: optionalString,
  conflicts: LIST_SAMPLE,
  staged: LIST_SAMPLE,
  unstaged: LIST_SAMPLE,
  untracked: LIST_SAMPLE,
});

/** What has happened in git to a piece of work since its last session. */
export const WORK_FATE = z.object({
  /**
   * Whether the work's last edits are still uncommitted, are in a later commit, or left no change.
   */
  edits: z.optional(z.enum(["uncommitted", "committed", "none"])),
  merged: z.optional(z.object({ into: text(4096), at: z.number() })),
  /** The merge of the branch that an earlier session of the work was on. */
  earlierMerged: z.optional(z.object({ branch: text(4096), into: text(4096), at: z.number() })),
  renamedTo: optionalString,
  /**
   * Set when the branch does not exist. `absent` means that there is no sign that this repository
   * ever had it.
   */
  gone: z.optional(z.enum(["deleted", "absent"])),
  /**
   * The commits added to the branch since the session. `first` has the subjects of the latest few.
   */
  later: z.optional(z.object({ ...LIST_SAMPLE.shape, at: z.number() })),
  reverted: z.optional(z.array(DATED_SUBJECT)),
  /** The state of the worktree that the work ran in, if that is not the reader's worktree. */
  worktree: z.optional(z.object({ ...TREE_STATE.shape, path: text(4096) })),
});

export const GIT_REPORT = z.object({
  tree: z.optional(TREE_STATE),
  stashes: z.optional(z.object({ total: z.number(), latest: DATED_SUBJECT })),
  /** The fate of each piece of work, by session name. */
  fates: z.record(text(200), WORK_FATE),
  /** Why some or all of the report is missing. */
  problem: optionalString,
});

const projectId = text(80).check(z.refine(isProjectId));

/** The parent repositories of a submodule: see `Superproject`. */
export const SUPERPROJECTS = z.array(z.object({
  id: projectId,
  name: text(300),
  remote: optionalText(1000),
  root: optionalText(64),
  path: text(4096),
})).check(z.maxLength(32));

export const STANDPOINT = z.object({
  branch: optionalString,
  /**
   * The working folder relative to the top of the work tree, and the monorepo package that contains
   * it.
   */
  folder: optionalString,
  package: optionalString,
  /**
   * The project of a parent folder of this checkout, and the path from that folder to the checkout.
   */
  enclosing: z.optional(z.object({ project: projectId, path: text(4096) })),
  superprojects: z.optional(SUPERPROJECTS),
  /** The session that `carryover resume` has picked for this checkout. */
  chosen: optionalString,
  /**
   * The reader's own session. If it already has work, as after a compaction, the handoff is of that
   * work.
   */
  own: optionalString,
  /**
   * The session of an agent that is calling in mid-turn. Its open turn does not count as
   * interrupted.
   */
  asking: optionalString,
  /** A git report made on the client, for a server that has no checkout to inspect. */
  git: z.optional(GIT_REPORT),
});
