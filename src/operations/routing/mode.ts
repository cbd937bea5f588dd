/** What each of the three modes has to provide. */
import type { Context } from "../../home/context.ts";
import type { Identity, Project } from "../../projects/projects.ts";
import type { Environment } from "../../system/environment.ts";
import type { Caller, GitQuestion, WantedGlobs, WriteKind } from "../operation.ts";

/** One piece of work on a project's memory. */
export interface MemoryCall<Output> {
  /** What the server calls it. */
  name: string;
  project: Project;
  input: unknown;
  caller?: Caller;
  globs?: WantedGlobs;
  gitQuestion?: GitQuestion;
  /** Does it in this machine's vault. */
  runHere(): Promise<Output>;
  /** What it changes, if anything. */
  writes?: WriteKind;
  /** The milliseconds that it may spend on the server, before it runs here and afterwards. */
  syncBefore?: number;
  syncAfter?: number;
}

/** What differs between the modes. */
export interface Mode {
  /** False where only the server keeps records and sessions. */
  keptHere: boolean;
  usesServer: boolean;
  call<Output>(context: Context, call: MemoryCall<Output>): Promise<Output>;
  /**
   * Syncs with the server, for this project and any with unsent writes. It fails open: what
   * went wrong is returned, and the writes stay queued.
   */
  sync(context: Context, project?: Identity): Promise<string | undefined>;
  /** The projects with writes that the server has not acknowledged. */
  unsent(env: Environment): Identity[];
}
