/** An operation is defined once. The CLI, both MCP fronts and the library only call it. */
import * as z from "zod/mini";
import type { Standpoint } from "../handoff/standpoint.ts";
import type { Context } from "../home/context.ts";
import type { Project } from "../projects/projects.ts";
import type { WantedGlobs } from "./routing/mode.ts";
import { Failure } from "../system/errors.ts";
import { asFields, asTexts, type Fields } from "../system/json.ts";
import { LIMITS } from "../system/limits.ts";
import { framed } from "../text/sanitise.ts";

/** Who is asking, and what only their machine knows. In remote mode it travels with the call. */
export interface Caller {
  origin: "person" | "agent" | "import";
  /** The host whose agent is asking. */
  agent?: string;
  /** The name for the records that the call writes. */
  author?: string;
  /** Set for an MCP client, which cannot reach beyond its project. */
  confined?: boolean;
  /** Makes a write that is sent twice count once. */
  request?: string;
  session?: { host: string; id: string };
  branch?: string;
  /** Given to an operation that states `aboutWork`. */
  standpoint?: Standpoint;
  notices?: string[];
}

export interface Call {
  context: Context;
  project: Project;
  caller: Caller;
}

export interface Operation<Input = never, Output = unknown> {
  name: string;
  description: string;
  input: z.ZodMiniObject;
  /** The arguments that a confined caller is not offered. */
  powers?: string[];
  /** The most that it does to the memory or the user's files. To replace is to overwrite in one project. */
  effect: "reads" | "adds" | "replaces" | "deletes";
  /** Set for a tool that writes, when the same call again changes nothing more. */
  idempotent?: boolean;
  /** Whether this input makes it write nothing after all, so that a read-only token may ask. */
  onlyReads?(input: Fields): boolean;
  /** Set when it writes files outside the vault. It then always runs on the caller's machine. */
  local?: boolean;
  /** The arguments that name something, and so are never redacted. */
  names?: string[];
  /** Set when it saves what the agent has learnt, so that no checkpoint is due for a while. */
  savesKnowledge?: boolean;
  /** Set when its output shows the caller's notices. They name folders, so no other sends them. */
  showsNotices?: boolean;
  /** Set when its text has `**` around matches. */
  marksMatches?: boolean;
  /** Set when a host that hides tools until the model searches should load it up front. */
  alwaysLoaded?: boolean;
  /** Whether a write depends on what the server has. Only an addition is safe without. */
  needsLatest?(input: Fields): boolean;
  /** The globs that it looks for in the caller's work tree. */
  globs?(input: Fields): WantedGlobs | undefined;
  /**
   * Set when it depends on where the caller stands. With `git` it depends on what git shows too: of
   * the work of `session`, or else of all the work that may be chosen. `briefs` marks a session's brief.
   */
  aboutWork?(input: Fields): { git?: boolean; session?: string; briefs?: boolean } | undefined;
  /** The session whose handoff it has shown by name, and which the asking agent may go on with. */
  consults?(input: Fields, output: Output): string | undefined;
  /** Whether it concerns every project or the home folder, and so works outside any project. */
  isGlobal?(input: Fields): boolean;
  run(call: Call, input: Input): Promise<Output>;
  /** The result as short text for a person or a model. */
  text(output: Output, now: number): string;
}

/** `perform` adds `redacted` to the result of a write whose input held secrets. */
function redactionNote(output: unknown): string {
  const removed = asTexts(asFields(output).redacted);
  const more = removed.length > 8 ? ` and ${removed.length - 8} more` : "";
  return removed.length > 0
    ? `\nRemoved before saving: ${removed.slice(0, 8).join(", ")}${more}.`
    : "";
}

/** A result marks what somebody else wrote with the field `teammate`, and its text is then framed. */
function namesTeammate(value: unknown): boolean {
  return typeof value === "object" && value !== null &&
    (!!asFields(value).teammate || Object.values(value).some(namesTeammate));
}

export function defineOperation<Shape extends z.core.$ZodShape, Output>(
  operation: Omit<Operation<z.output<z.ZodMiniObject<Shape>>, Output>, "input"> & { input: Shape },
): Operation<z.output<z.ZodMiniObject<Shape>>, Output> {
  return {
    ...operation,
    input: z.object(operation.input),
    text(output, now) {
      const text = operation.text(output, now);
      return (namesTeammate(output) ? framed(text) : text) + redactionNote(output);
    },
  };
}

export function text(most: number): z.ZodMiniString<string> {
  return z.string().check(z.maxLength(most));
}

export function words(most: number): z.ZodMiniString<string> {
  return z.string().check(z.trim(), z.minLength(1), z.maxLength(most));
}

export function list(most: number): z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>> {
  return z.optional(z.array(words(most)).check(z.maxLength(LIMITS.listItems)));
}

export function whole(least: number, most: number): z.ZodMiniOptional<z.ZodMiniNumberFormat> {
  return z.optional(z.int().check(z.gte(least), z.lte(most)));
}

export const flag: z.ZodMiniOptional<z.ZodMiniBoolean<boolean>> = z.optional(z.boolean());

export function described<Schema extends z.ZodMiniType>(
  schema: Schema,
  description: string,
): Schema {
  z.globalRegistry.add(schema, { description });
  return schema;
}

function explain(issue: z.core.$ZodIssue, given: unknown): string {
  const unit = "origin" in issue
    ? { string: " characters", array: " items" }[issue.origin as string] ?? ""
    : "";
  if (issue.code === "invalid_value") {
    return `must be ${issue.values.length > 1 ? "one of " : ""}${issue.values.join(", ")}`;
  }
  if (given === undefined) return "is required";
  if (issue.code === "invalid_type") return `must be of type ${issue.expected}`;
  if (issue.code === "too_big") return `is over the limit of ${issue.maximum}${unit}`;
  if (issue.code === "too_small") {
    return unit ? "must not be empty" : `must be at least ${issue.minimum}`;
  }
  return "is not valid";
}

/** Checks a value against a schema. The error names each field that is wrong. */
export function parse<Schema extends z.ZodMiniType>(
  schema: Schema,
  value: unknown,
): z.output<Schema> {
  const result = z.safeParse(schema, value);
  if (result.success) return result.data;
  const problems = result.error.issues.slice(0, 4).map((issue) =>
    `${issue.path.join(".") || "the input"} ${
      explain(issue, asFields(value)[String(issue.path[0])])
    }`
  );
  throw new Failure("USAGE", `Invalid argument: ${problems.join("; ")}`);
}

/** An operation's input, without the arguments that this caller is not offered. */
export function parseInput(operation: Operation, given: unknown, caller: Caller): Fields {
  const fields = asFields(given);
  const entries = Object.keys(operation.input.shape)
    .filter((name) => !caller.confined || !operation.powers?.includes(name))
    .map((name) => [name, fields[name] ?? undefined]);
  return parse(operation.input, Object.fromEntries(entries));
}
