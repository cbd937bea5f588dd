/** The `doctor` command: runs the health checks and prints one line for each. */
import { revokePermissions } from "../system/permissions.ts";
import { sanitiseLine } from "../text/sanitise.ts";
import { addCommand, colourise, printResult, type RegisterCommands } from "./command_support.ts";

const COLOURS = { ok: "green", skip: "dim", warn: "yellow", fail: "red" } as const;

export const registerDoctor: RegisterCommands = (program, cli) => {
  addCommand(
    program,
    "doctor",
    "check that your agents get their briefs, and that sessions are captured",
  )
    .option("--fix", "repair the problems in carryover's own files")
    .action(async ({ fix }) => {
      const { diagnose, applyFixes } = await import("../doctor/doctor.ts");
      if (fix) await applyFixes(await diagnose(cli.context));
      revokePermissions("write");
      const checks = await diagnose(cli.context);
      cli.exitCode = Number(checks.some(({ status }) => status === "fail"));
      printResult(
        cli,
        { checks },
        () =>
          checks.map(({ status, unchecked, message, fix }) => {
            const label = unchecked ? "skip" : status;
            return `${colourise(cli, COLOURS[label], label.padEnd(4))} ${sanitiseLine(message)}${
              fix ? `\n     fix: ${sanitiseLine(fix)}` : ""
            }`;
          }).join("\n"),
      );
    });
};
