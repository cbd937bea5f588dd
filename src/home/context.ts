/**
 * `Context`, the environment, settings and deadline that are passed through every command, hook and
 * tool call.
 */
import { type Deadline, deadlineIn } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { withLock, withTemporaryLock } from "../system/lock.ts";
import type { Config } from "./config.ts";
import { statePath } from "./state.ts";

/** The client whose request a server is handling. */
export interface Visitor {
  /** The person to whom the client's token was issued, or else the name that the client sent. */
  author?: string;
  /** If set, the client can access only these projects, and not the global records. */
  projects?: string[];
  readOnly?: boolean;
  /**
   * The name under which the client's personal (unshared) records are stored. Absent when the
   * client is the user who runs the server.
   */
  person?: string;
  /** The name of the user who runs the server. */
  serverUser?: string;
  /**
   * The people who had a token under an earlier release, which shared every record. The personal
   * records that they wrote at that time stay visible to everyone.
   */
  earlierTeam?: string[];
}

/**
 * Whether work from a branch counts in the reader's checkout. `merged` also covers the reader's own
 * branch. `unmerged` means that the branch exists and has commits that were not merged in any form.
 */
export type BranchState = "merged" | "unmerged" | "unknown";

/** What a client tells its server about branches, since only the client has the repository. */
export interface ClientBranches {
  current?: string;
  /** The answers to the server's earlier questions in this operation. */
  answers: [workKey: string, state: BranchState][];
  /** Set if the client will answer further questions, and then repeat the call. */
  canAnswer?: boolean;
}

/** The inputs that all code of one command, hook or tool call shares. */
export interface Context {
  env: Environment;
  config: Config;
  /**
   * Set when an agent is waiting for a hook, which prefers a cached or partial answer to a slow
   * one.
   */
  isHook: boolean;
  /** Set by a caller that makes many writes, and updates the brief files after the last write. */
  postponesBriefFiles?: boolean;
  /** When to stop and leave the remaining work for later. */
  deadline: Deadline;
  /** Returns the agents' own folders, such as `~/.claude`, which are never treated as projects. */
  hostFolders(): string[];
  /**
   * A rename map for the `paths` of records, which a client sends to its server. Each entry has a
   * glob that matches no file any more, and the globs of the new paths (none if the files were
   * deleted).
   */
  places?: [glob: string, newGlobs: string[]][];
  clientBranches?: ClientBranches;
  /** Set on a server while it handles a client's request. */
  visitor?: Visitor;
}

/** Whether the caller may access `owner`, which is a project's id or `GLOBAL`. */
export function canAccessOwner({ visitor }: Context, owner: string): boolean {
  return visitor?.projects?.includes(owner) ?? true;
}

const LOCK_TIMEOUT_MS = 30_000;

/**
 * Runs `work` under the named lock. Throws a `Failure` with the code BUSY if the lock is not free
 * by the timeout or the context's deadline. A session's lock file is deleted after use, because
 * sessions are many.
 */
export function withNamedLock<T>(
  context: Context,
  name: string,
  work: () => T | Promise<T>,
  lockKind: "lock" | "sessionLock" = "lock",
): Promise<T> {
  const path = statePath(context.env, lockKind, name);
  const lock = lockKind === "lock" ? withLock : withTemporaryLock;
  return lock(path, deadlineIn(LOCK_TIMEOUT_MS, context.deadline), work);
}

/** Returns a copy of the context whose deadline is at most `milliseconds` from now. */
export function withTimeLimit(context: Context, milliseconds: number): Context {
  return { ...context, deadline: deadlineIn(milliseconds, context.deadline) };
}
