/** The `doctor` command: runs the health checks and prints one line for each. */
import { revoke } from "../system/permissions.ts";
import { visibleLine } from "../text/sanitise.ts";
import { emit, paint, plainCommand, type Register } from "./front.ts";

const COLOURS = { ok: "green", warn: "yellow", fail: "red" } as const;

export const registerDoctor: Register = (program, front) => {
  plainCommand(program, "doctor", "check that briefs are delivered and sessions captured")
    .option("--fix", "mend what is carryover's own")
    .action(async ({ fix }) => {
      const { diagnose, mend } = await import("../doctor/doctor.ts");
      if (fix) await mend(await diagnose(front.context));
      revoke("write");
      const checks = await diagnose(front.context);
      front.exitCode = Number(checks.some(({ status }) => status === "fail"));
      emit(
        front,
        { checks },
        () =>
          checks.map(({ status, message, fix }) =>
            `${paint(front, COLOURS[status], status.padEnd(4))} ${visibleLine(message)}${
              fix ? `\n     fix: ${visibleLine(fix)}` : ""
            }`
          ).join("\n"),
      );
    });
};
