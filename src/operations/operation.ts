/**
 * An operation is defined once: name, input schema and handler. The CLI, MCP, the library, the hooks
 * and the server all call that one definition. This file has only types, so hooks pay nothing for it.
 */
import type { Standpoint } from "../handoff/standpoint.ts";
import type { Context } from "../home/context.ts";
import type { GLOBAL } from "../home/layout.ts";
import type { Project } from "../projects/projects.ts";
import type * as z from "zod/mini";
import type { CALLER } from "./envelope_schema.ts";

/** Who is asking, and what only their machine knows. In remote mode it travels with the call. */
export type Caller = z.infer<typeof CALLER>;

export interface Call {
  context: Context;
  project: Project;
  caller: Caller;
}

/**
 * The globs that a call needs checked against the work tree: those of every open record (`stored`),
 * those already known to be renamed or deleted (`known`), or an explicit list.
 */
export type WantedGlobs = "stored" | "known" | string[];

/** Asks what git shows about the work of `session`, or else about all work that a handoff may choose. */
export interface GitQuestion {
  standpoint: Standpoint;
  session?: string;
}

/** Whose memory a write has changed: one project's, every project's, or nobody's. */
export type Changed = Project | typeof GLOBAL | undefined;

export type WriteKind = "records" | "sessions";

export interface Operation<Input = unknown, Output = unknown> {
  /** The name of the command or tool, and of the call on the server's `/api`. */
  name: string;
  /** Validates input that came from outside this process. */
  parse(given: unknown, caller: Caller): Input | Promise<Input>;
  /** Throws unless the server's visitor may make this call. */
  checkPermitted(context: Context, project: Project, input: Input): void;
  run(call: Call, input: Input): Promise<Output>;
  /** What the call writes to the vault, if anything. */
  writes?(input: Input): WriteKind | undefined;
  /** Whose memory the write has changed. The default is the call's project. */
  changed?(project: Project, input: Input, output: Output): Changed;
  /** The globs that the call looks for in the caller's work tree. */
  globs?(input: Input): WantedGlobs | undefined;
  /** What the call needs from git. In remote mode the client asks git, and sends the answer along. */
  gitQuestion?(input: Input, caller: Caller): GitQuestion | undefined;
}
