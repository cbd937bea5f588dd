import { type Deadline, within } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { withLock, withPassingLock } from "../system/lock.ts";
import type { Config } from "./config.ts";
import { statePath } from "./state.ts";

/** Someone whom a server is answering. */
export interface Visitor {
  /** Their token's name, or else the name that their machine gave. */
  author?: string;
  /** The only projects that they reach. The global records are then out of reach too. */
  projects?: string[];
  readOnly?: boolean;
  /** The name under which their personal records are kept. Absent for the server's own user. */
  person?: string;
  /** The name of the server's own user. */
  serverUser?: string;
  /** The people who had a token while the server still shared every record. */
  earlierTeam?: string[];
}

/** What one command, hook or tool call works with. */
export interface Context {
  env: Environment;
  config: Config;
  /** Set when a host is waiting for a hook. A hook prefers a cached or partial answer to a slow one. */
  isHook: boolean;
  /** When to stop and leave the remaining work for later. */
  deadline: Deadline;
  /** Hosts' own folders, which are never projects. */
  hostFolders(): string[];
  /** Between a client and its server: each glob that matches nothing, with those of its files now. */
  places?: [glob: string, now: string[]][];
  /** Set on a server, whose own user is not the one who asks. */
  visitor?: Visitor;
}

/** Whether the one who asks may know of this project, or of the global records. */
export function reaches({ visitor }: Context, owner: string): boolean {
  return visitor?.projects?.includes(owner) ?? true;
}

const PATIENCE = 30_000;

/** Runs `work` under the named lock, waiting no longer than the context allows. */
export function locked<T>(
  context: Context,
  name: string,
  work: () => T | Promise<T>,
  row: "lock" | "sessionLock" = "lock",
): Promise<T> {
  const path = statePath(context.env, row, name);
  const lock = row === "lock" ? withLock : withPassingLock;
  return lock(path, within(PATIENCE, context.deadline), work);
}

/** The same context with only a slice of its time. */
export function withTimeLimit(context: Context, milliseconds: number): Context {
  return { ...context, deadline: within(milliseconds, context.deadline) };
}
