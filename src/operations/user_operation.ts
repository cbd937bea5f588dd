/** Operations that a person or a model calls: the commands and the MCP tools. */
import * as z from "zod/mini";
import { GLOBAL } from "../home/layout.ts";
import type { Environment } from "../system/environment.ts";
import { asFields, asTexts, type Fields } from "../system/json.ts";
import { parse } from "../system/schemas.ts";
import { wrapAsStoredData } from "../text/sanitise.ts";
import type { Caller, Operation } from "./operation.ts";
import { checkMayAccess, checkMayWrite } from "./permission.ts";

/**
 * The hand-written part of a command's or a tool's operation. `defineOperation` derives the rest.
 */
interface UserOperationDefinition<Input, Output>
  extends Pick<Operation<Input, Output>, "name" | "run" | "globs"> {
  description: string;
  /** The arguments that are hidden from MCP clients, and ignored if one sends them. */
  cliOnlyArguments?: string[];
  /**
   * The most destructive thing that the operation can do to the memory or the user's files.
   * "replaces" overwrites within one project. After "deletes", every project counts as changed.
   */
  effect: "reads" | "adds" | "replaces" | "deletes";
  /** Set for a tool that writes, if repeating a call has no further effect. */
  idempotent?: boolean;
  /**
   * Whether a writing operation writes nothing for this input, so a read-only token may call it.
   */
  isReadOnlyCall?(input: Input): boolean;
  /** Set if the operation writes files outside the vault, and so never runs on a server. */
  runsOnClient?: boolean;
  /**
   * Set if `run` combines git's history with the vault. In remote mode `run` then executes on the
   * client, which has the repository, and must read the vault only through `Memory.run`.
   */
  runsBesideGit?: boolean;
  /**
   * Resolves the parts of the input that depend on the caller's machine, such as time words. It
   * runs on the client, before the input goes to `run` or to a server.
   */
  resolveInput?(env: Environment, input: Input): Promise<Input>;
  /** The arguments that hold ids or paths. They are never redacted. */
  idArguments?: string[];
  /** Set if it saves what the agent has learnt, which postpones the next reminder to do so. */
  savesKnowledge?: boolean;
  /**
   * Set if the output includes `caller.notices`. Notices contain folder paths, so they are not sent
   * to the server with any other operation.
   */
  showsNotices?: boolean;
  /** Set if the text output has `**` around search matches. */
  highlightsMatches?: boolean;
  /** Set if a host that loads tools on demand should load this tool up front. */
  alwaysLoaded?: boolean;
  /**
   * Whether, in hybrid mode, to sync before this write. Only a pure addition is safe without that.
   */
  needsSyncFirst?(input: Input): boolean;
  /**
   * Returns an object if the result depends on the caller's branch and folder, which are then
   * passed as `caller.standpoint`.
   * - `git`: the result also needs the git state of the work.
   * - `session`: only that session's work matters, not all candidates for the handoff.
   * - `isBrief`: the result is a session's brief.
   */
  workContext?(input: Input): { git?: boolean; session?: string; isBrief?: boolean } | undefined;
  /**
   * Returns the session whose handoff the caller asked for by id, and may now go on to continue.
   */
  handoffSessionShown?(input: Input, output: Output): string | undefined;
  /**
   * Whether the call is about all projects or the home folder, and so works outside any project.
   */
  isGlobal?(input: Input): boolean;
  /** Formats the result as short text for a person or a model. */
  formatText(output: Output, now: number): string;
}

export interface UserOperation<Input = Fields, Output = unknown>
  extends UserOperationDefinition<Input, Output>, Operation<Input, Output> {
  input: z.ZodMiniObject;
  parse(raw: unknown, caller: Caller): Input;
  /** Whether the operation writes to the vault. */
  isWrite: boolean;
}

/** Returns a line on the secrets that `performOperation` removed from a write's input, or "". */
function redactionNote(output: unknown): string {
  const removed = asTexts(asFields(output).redacted);
  const more = removed.length > 8 ? ` and ${removed.length - 8} more` : "";
  return removed.length > 0
    ? `\nRemoved before saving: ${removed.slice(0, 8).join(", ")}${more}.`
    : "";
}

/**
 * Whether a result has a `teammate` field at any depth, which marks someone else's content. The
 * text of such a result is wrapped in a frame that marks it as data rather than instructions.
 */
function hasTeammateContent(value: unknown): boolean {
  return typeof value === "object" && value !== null &&
    (!!asFields(value).teammate || Object.values(value).some(hasTeammateContent));
}

type InputOf<Shape extends z.core.$ZodShape> = z.output<z.ZodMiniObject<Shape>>;

export function defineOperation<Shape extends z.core.$ZodShape, Output>(
  definition: UserOperationDefinition<InputOf<Shape>, Output> & { input: Shape },
): UserOperation<InputOf<Shape>, Output> {
  const { effect, runsOnClient, cliOnlyArguments } = definition;
  const schema = z.object(definition.input);
  const isWrite = effect !== "reads" && !runsOnClient;
  return {
    ...definition,
    input: schema,
    isWrite,
    parse(raw, caller) {
      const fields = asFields(raw);
      const allowedArguments = Object.keys(definition.input)
        .filter((name) => !caller.confined || !cliOnlyArguments?.includes(name));
      return parse(
        schema,
        Object.fromEntries(allowedArguments.map((name) => [name, fields[name] ?? undefined])),
      );
    },
    checkPermitted(context, project, input) {
      // An `allProjects` call is allowed from any folder, and covers only the token's projects.
      if (!asFields(input).allProjects) {
        checkMayAccess(context, project.id);
        if (definition.isGlobal?.(input)) checkMayAccess(context, GLOBAL);
      }
      if (effect !== "reads" && !definition.isReadOnlyCall?.(input)) checkMayWrite(context);
    },
    writes: () => isWrite ? "records" : undefined,
    changedScope: (project, input) =>
      definition.isGlobal?.(input) || effect === "deletes" ? GLOBAL : project,
    gitQuestion(input, { standpoint }) {
      const workContext = definition.workContext?.(input);
      return standpoint && workContext?.git
        ? { standpoint, session: workContext.session }
        : undefined;
    },
    formatText(output, now) {
      const text = definition.formatText(output, now);
      return (hasTeammateContent(output) ? wrapAsStoredData(text) : text) + redactionNote(output);
    },
  };
}
