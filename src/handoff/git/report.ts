/**
 * Types for what git is asked about a piece of work, and for the answer. Both may be sent between a
 * client and a server.
 */
import type * as z from "zod/mini";
import type {
  DATED_SUBJECT,
  GIT_REPORT,
  LIST_SAMPLE,
  TREE_STATE,
  WORK_FATE,
} from "../standpoint_schema.ts";

/** The facts about a piece of work that are needed to find its changes in the repository. */
export interface WorkTrace {
  session: string;
  branch?: string;
  /** Another branch that an earlier session of the work was on. */
  earlierBranch?: string;
  worktree?: string;
  /** When the work began, when it was last active, and when it last edited a file. */
  began: number;
  at: number;
  editedAt?: number;
  files: string[];
  /** The files that were edited after the work's last commit. */
  uncommitted: string[];
  /** The subjects of the work's commits, latest first. */
  commits: string[];
  /**
   * Set when the work ran commands, which may have changed files that are not listed in `files`.
   */
  ranCommands: boolean;
}

export type ListSample = z.infer<typeof LIST_SAMPLE>;
export type DatedSubject = z.infer<typeof DATED_SUBJECT>;
export type TreeState = z.infer<typeof TREE_STATE>;
export type WorkFate = z.infer<typeof WORK_FATE>;
export type GitReport = z.infer<typeof GIT_REPORT>;
