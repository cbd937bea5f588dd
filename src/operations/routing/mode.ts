/** What each of the three modes has to provide. */
import type { Standpoint } from "../../handoff/standpoint.ts";
import type { Context } from "../../home/context.ts";
import type { Identity, Project } from "../../projects/projects.ts";
import type { Environment } from "../../system/environment.ts";

/**
 * The globs whose fate in the work tree a call depends on: every open record's, those that are
 * already known to be renamed or gone, or these.
 */
export type WantedGlobs = "stored" | "known" | string[];

/** One piece of work on a project's memory. */
export interface MemoryCall<Output> {
  /** What the server calls it. */
  name: string;
  project: Project;
  input: object;
  caller?: object;
  globs?: WantedGlobs;
  /** For a call that chooses work, or tells of `session`'s: where its reader stands. */
  aboutWork?: { standpoint: Standpoint; session?: string };
  /** Does it in this machine's vault. */
  runHere(): Promise<Output>;
  /** What it changes, if anything. */
  writes?: "records" | "sessions";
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
   * Trades changes with the server, for this project and any with unsent writes. It fails open: what
   * went wrong is returned, and the writes stay queued.
   */
  sync(context: Context, project?: Identity): Promise<string | undefined>;
  /** The projects with writes that the server has not acknowledged. */
  unsent(env: Environment): Identity[];
}
