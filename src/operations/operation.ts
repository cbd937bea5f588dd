/**
 * An operation is defined once, with its name, input schema and handler. The CLI, MCP, the library,
 * the hooks and the server all call that definition. This file has only types, so importing it adds
 * nothing to a hook's load time.
 */
import type { Standpoint } from "../handoff/standpoint.ts";
import type { Context } from "../home/context.ts";
import type { GLOBAL } from "../home/layout.ts";
import type { Project } from "../projects/projects.ts";
import type * as z from "zod/mini";
import type { CALLER } from "./envelope_schema.ts";

/** Who makes a call, and what only their machine knows. In remote mode it is sent to the server. */
export type Caller = z.infer<typeof CALLER>;

/** What every operation's handler receives besides its input. */
export interface Call {
  context: Context;
  project: Project;
  caller: Caller;
}

/**
 * Which globs a call needs checked against the work tree: those of every open record ("stored"),
 * those already known to be renamed or deleted ("known"), or an explicit list.
 */
export type WantedGlobs = "stored" | "known" | string[];

/**
 * A request for the git state of the work of `session`, or else of all candidates for the handoff.
 */
export interface GitQuestion {
  standpoint: Standpoint;
  session?: string;
}

/** Whose memory a write has changed: one project's, every project's (`GLOBAL`), or none. */
export type ChangedScope = Project | typeof GLOBAL | undefined;

export type WriteKind = "records" | "sessions";

export interface Operation<Input = unknown, Output = unknown> {
  /** The name of the command or tool, and of the call on the server's `/api`. */
  name: string;
  /** Validates input that came from outside this process. */
  parse(raw: unknown, caller: Caller): Input | Promise<Input>;
  /** Throws if the call comes from a server's client whose token does not allow it. */
  checkPermitted(context: Context, project: Project, input: Input): void;
  run(call: Call, input: Input): Promise<Output>;
  /** Returns what the call writes to the vault, if anything. */
  writes?(input: Input): WriteKind | undefined;
  /** Returns whose memory the write has changed. The default is the call's project. */
  changedScope?(project: Project, input: Input, output: Output): ChangedScope;
  /** Returns the globs that must be checked against the caller's work tree. */
  globs?(input: Input): WantedGlobs | undefined;
  /**
   * Returns what the call needs from git. In remote mode the client runs git and sends the result.
   */
  gitQuestion?(input: Input, caller: Caller): GitQuestion | undefined;
}
