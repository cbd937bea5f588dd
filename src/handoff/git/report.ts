/** What git is asked about a piece of work, and what it answers. Both may travel to a server. */
import type * as z from "zod/mini";
import type { DATED, FATE, GIT_REPORT, SAMPLE, TREE_STATE } from "../standpoint_schema.ts";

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

export type Sample = z.infer<typeof SAMPLE>;
export type Dated = z.infer<typeof DATED>;
export type TreeState = z.infer<typeof TREE_STATE>;
export type Fate = z.infer<typeof FATE>;
export type GitReport = z.infer<typeof GIT_REPORT>;
