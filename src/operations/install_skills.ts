/** The `install_skills` MCP tool, which installs carryover's skills for agent hosts. */
import * as z from "zod/mini";
import type { InstallReport } from "../install/report.ts";
import { Failure } from "../system/errors.ts";
import { defineOperation, type UserOperation } from "./user_operation.ts";
import { described, nonEmptyText, optionalTextList } from "../system/schemas.ts";

/**
 * Creates the operation. `tools` lists all MCP tools, for the skills to describe. It is a function
 * because this operation is itself in that list.
 */
export const createInstallSkillsOperation = (tools: () => UserOperation[]): UserOperation =>
  defineOperation({
    name: "install_skills",
    description:
      "Install carryover's skills for agent hosts. Ask the user for each argument first.",
    input: {
      scope: z.enum(["local", "global"]),
      hosts: described(z.array(nonEmptyText(40)).check(z.minLength(1)), "Host ids"),
      conflictPolicy: described(z.enum(["skip", "update", "force"]), "force acts as update"),
      confirm: described(z.boolean(), "Must be true"),
      skill: optionalTextList(40),
    },
    // It overwrites carryover's own skills, even if the user has edited them.
    effect: "deletes",
    idempotent: true,
    isGlobal: ({ scope }) => scope === "global",
    runsOnClient: true,
    async run(
      { context, project },
      { scope, hosts, conflictPolicy, confirm, skill },
    ): Promise<InstallReport> {
      if (!confirm) {
        throw new Failure("USAGE", "Invalid argument: confirm must be true; nothing was written");
      }
      const productRoot = project.checkout?.top;
      if (scope === "local" && !productRoot) {
        throw new Failure("NO_PROJECT", "The local scope needs project as a path");
      }
      const { runInstaller, selectHosts } = await import("../install/installer.ts");
      return await runInstaller(context, {
        hosts: selectHosts(context.env, hosts),
        scope,
        // Only the command line may replace a file that is not carryover's.
        policy: conflictPolicy === "force" ? "update" : conflictPolicy,
        productRoot,
        channels: ["skills"],
        skills: skill,
        tools: tools(),
        apply: true,
      });
    },
    formatText: ({ status, results }: InstallReport): string =>
      [
        status,
        ...new Set(
          results.map(({ status, path, host, reason }) =>
            `${status} ${path || host}${reason ? `: ${reason}` : ""}`
          ),
        ),
      ].join("\n"),
  });
