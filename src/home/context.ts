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
  /** The name on the client's token, or else the name that the client sent. */
  author?: string;
  /** If set, the client can access only these projects, and not the global records. */
  projects?: string[];
  readOnly?: boolean;
  /**
   * The name under which the client's personal records are stored. Absent for the server's own
   * user.
   */
  person?: string;
  /** The name of the server's own user. */
  serverUser?: string;
  /**
   * The people who had a token under an earlier release, when the server shared every record with
   * everyone.
   */
  earlierTeam?: string[];
}

/** The inputs that all code of one command, hook or tool call shares. */
export interface Context {
  env: Environment;
  config: Config;
  /** Set when a host is waiting for a hook. A hook prefers a cached or partial answer to a slow one. */
  isHook: boolean;
  /** When to stop and leave the remaining work for later. */
  deadline: Deadline;
  /** Returns the hosts' own folders, which are never treated as projects. */
  hostFolders(): string[];
  /**
   * Sent by a client to its server: each record glob that no longer matches a file, with the globs
   * of the files' new paths.
   */
  places?: [glob: string, now: string[]][];
  /** Set on a server while it handles a client's request. */
  visitor?: Visitor;
}

/** Whether the caller may access `owner`, which is a project's id or `GLOBAL`. */
export function canAccessOwner({ visitor }: Context, owner: string): boolean {
  return visitor?.projects?.includes(owner) ?? true;
}

const LOCK_TIMEOUT_MS = 30_000;

/**
 * Runs `work` under the named lock. Throws BUSY if the lock is not free by the timeout or the
 * context's deadline.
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
