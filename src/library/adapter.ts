/** `MemoryAdapter`, the library's API for reading and writing a project's memory. */
import { openContext } from "../hosts/open_context.ts";
import { briefOperation } from "../operations/brief.ts";
import { logOperation } from "../operations/log.ts";
import type { UserOperation } from "../operations/user_operation.ts";
import { performOperation } from "../operations/perform.ts";
import { rememberOperation } from "../operations/remember.ts";
import { requireProject } from "../projects/identify.ts";
import { currentEnvironment } from "../system/environment.ts";
import { Failure } from "../system/errors.ts";
import { LIMITS } from "../system/limits.ts";
import type { Severity } from "../vault/records/record.ts";
import type { Variables } from "./variables.ts";
import type { Fields } from "../system/json.ts";

/** A mistake that the next agent should not repeat. */
export interface Trap {
  /** The situation. It is the record's title, so saving the same scenario updates the record. */
  scenario: string;
  /** What went wrong. */
  doNot: string;
  /** What works. */
  insteadDo: string;
  /** How much it matters. The default is `medium`. */
  severity?: Severity;
}

/**
 * A project's memory, for a program. It follows the configured mode, keeps nothing in the
 * repository, and fails with a {@linkcode Failure}.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const home = Deno.makeTempDirSync();
 * const project = Deno.makeTempDirSync();
 * const memory = new MemoryAdapter({ env: { HOME: home } });
 *
 * await memory.updateMemoryTrap(project, {
 *   scenario: "Installing packages",
 *   doNot: "Run npm install",
 *   insteadDo: "Run pnpm install",
 * });
 * await memory.updateMemoryLog(project, "Switched to pnpm", { files: 2 });
 * assert.match(await memory.readMemoryBootstrap(project, "add a package"), /Run pnpm install/);
 *
 * for (const folder of [home, project]) Deno.removeSync(folder, { recursive: true });
 * ```
 */
export class MemoryAdapter {
  readonly #variables: Variables | undefined;

  /** `env` replaces the process's environment variables. */
  constructor(options: { env?: Variables } = {}) {
    this.#variables = options.env;
  }

  async #perform<Output>(
    cwd: string,
    operation: UserOperation<Fields, Output>,
    input: object,
  ): Promise<Output> {
    const context = await openContext(currentEnvironment(this.#variables));
    return await performOperation(context, await requireProject(context, cwd), operation, input, {
      origin: "agent",
    });
  }

  /**
   * Returns the brief for the project at `cwd`: sanitised, within its budget, ranked by `query`.
   */
  async readMemoryBootstrap(cwd: string, query?: string): Promise<string> {
    return (await this.#perform(cwd, briefOperation, {
      query: query?.slice(0, LIMITS.queryCharacters),
    }))
      .text;
  }

  /** Adds or updates the record `trap-<scenario>`, and returns its id. */
  async updateMemoryTrap(cwd: string, trap: Trap): Promise<{ id: string }> {
    const { scenario, doNot, insteadDo, severity = "medium" } = trap;
    for (const [name, value] of Object.entries({ scenario, doNot, insteadDo })) {
      if (typeof value !== "string" || value.trim() === "") {
        throw new Failure("USAGE", `Invalid argument: ${name} is required`);
      }
    }
    const body =
      `## Scenario\n\n${scenario}\n\n## DO NOT\n\n${doNot}\n\n## INSTEAD DO\n\n${insteadDo}`;
    const { id } = await this.#perform(cwd, rememberOperation, {
      kind: "trap",
      title: scenario,
      body,
      severity,
    });
    return { id };
  }

  /** Appends an event to the write-only log. `details` is text, or anything that JSON can hold. */
  async updateMemoryLog(cwd: string, message: string, details?: unknown): Promise<void> {
    await this.#perform(cwd, logOperation, {
      message,
      details: typeof details === "string" ? details : JSON.stringify(details),
    });
  }
}
