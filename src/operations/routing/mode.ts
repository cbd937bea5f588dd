/** The interface that each of the three modes (local, hybrid and remote) implements. */
import type { Context } from "../../home/context.ts";
import type { Identity, Project } from "../../projects/projects.ts";
import type { Environment } from "../../system/environment.ts";
import type { Caller, GitQuestion, WantedGlobs, WriteKind } from "../operation.ts";

/** One read or write of a project's memory, which a mode runs locally or on the server. */
export interface MemoryCall<Output> {
  /** The operation's name on the server's `/api`. */
  name: string;
  project: Project;
  input: unknown;
  caller?: Caller;
  globs?: WantedGlobs;
  gitQuestion?: GitQuestion;
  /** Runs the call on this machine's vault. */
  runLocally(): Promise<Output>;
  /** What the call writes, if anything. */
  writes?: WriteKind;
  /** In hybrid mode, the time limit for a sync before the call. Without it, there is no sync. */
  syncBeforeMs?: number;
  /** The same, for a sync after the call. */
  syncAfterMs?: number;
}

/** What differs between the modes. */
export interface Mode {
  /** False in remote mode, where only the server stores records and sessions. */
  hasLocalVault: boolean;
  usesServer: boolean;
  call<Output>(context: Context, call: MemoryCall<Output>): Promise<Output>;
  /**
   * Syncs this project, and any with unsent writes, with the server. On failure it returns the
   * error message rather than throwing, and the writes stay queued.
   */
  sync(context: Context, project?: Identity): Promise<string | undefined>;
  /** Lists the projects with writes that the server has not acknowledged. */
  unsentProjects(env: Environment): Identity[];
}
