/** Operations that a person or a model calls: the commands and the MCP tools. */
import * as z from "zod/mini";
import { GLOBAL } from "../home/layout.ts";
import { asFields, asTexts, type Fields } from "../system/json.ts";
import { parse } from "../system/schemas.ts";
import { framed } from "../text/sanitise.ts";
import type { Caller, Operation } from "./operation.ts";
import { checkMayWrite, checkReach } from "./permission.ts";

/** What the author of a command or tool states. `defineOperation` derives the rest. */
interface Definition<Input, Output>
  extends Pick<Operation<Input, Output>, "name" | "run" | "globs"> {
  description: string;
  /** The arguments that a confined caller is not offered. */
  powers?: string[];
  /** The most that it does to the memory or the user's files. To replace is to overwrite in one project. */
  effect: "reads" | "adds" | "replaces" | "deletes";
  /** Set for a tool that writes, when the same call again changes nothing more. */
  idempotent?: boolean;
  /** Whether this input makes it write nothing after all, so that a read-only token may ask. */
  onlyReads?(input: Input): boolean;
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
  needsLatest?(input: Input): boolean;
  /**
   * Set when it depends on where the caller stands. With `git` it depends on what git shows too: of
   * the work of `session`, or else of all the work that may be chosen. `briefs` marks a session's brief.
   */
  aboutWork?(input: Input): { git?: boolean; session?: string; briefs?: boolean } | undefined;
  /** The session whose handoff it has shown by name, and which the asking agent may go on with. */
  consults?(input: Input, output: Output): string | undefined;
  /** Whether it concerns every project or the home folder, and so works outside any project. */
  isGlobal?(input: Input): boolean;
  /** The result as short text for a person or a model. */
  text(output: Output, now: number): string;
}

export interface UserOperation<Input = Fields, Output = unknown>
  extends Definition<Input, Output>, Operation<Input, Output> {
  input: z.ZodMiniObject;
  parse(given: unknown, caller: Caller): Input;
  /** Whether the operation writes to the vault. */
  isWrite: boolean;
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

type InputOf<Shape extends z.core.$ZodShape> = z.output<z.ZodMiniObject<Shape>>;

export function defineOperation<Shape extends z.core.$ZodShape, Output>(
  definition: Definition<InputOf<Shape>, Output> & { input: Shape },
): UserOperation<InputOf<Shape>, Output> {
  const { effect, local, powers } = definition;
  const schema = z.object(definition.input);
  const isWrite = effect !== "reads" && !local;
  return {
    ...definition,
    input: schema,
    isWrite,
    parse(given, caller) {
      const fields = asFields(given);
      const offered = Object.keys(definition.input)
        .filter((name) => !caller.confined || !powers?.includes(name));
      return parse(
        schema,
        Object.fromEntries(offered.map((name) => [name, fields[name] ?? undefined])),
      );
    },
    checkPermitted(context, project, input) {
      // A call for all projects covers the projects that the token has, from any folder.
      if (!asFields(input).allProjects) {
        checkReach(context, project.id);
        if (definition.isGlobal?.(input)) checkReach(context, GLOBAL);
      }
      if (effect !== "reads" && !definition.onlyReads?.(input)) checkMayWrite(context);
    },
    writes: () => isWrite ? "records" : undefined,
    changed: (project, input) =>
      definition.isGlobal?.(input) || effect === "deletes" ? GLOBAL : project,
    gitQuestion(input, { standpoint }) {
      const about = definition.aboutWork?.(input);
      return standpoint && about?.git ? { standpoint, session: about.session } : undefined;
    },
    text(output, now) {
      const text = definition.text(output, now);
      return (namesTeammate(output) ? framed(text) : text) + redactionNote(output);
    },
  };
}
