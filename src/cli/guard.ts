/** The `guard` command, which installs, removes and runs the pre-commit check for memory files. */
import type { GuardReport } from "../guard/hook_file.ts";
import { asArgument, pasteableCommand, shellWord } from "../system/quoting.ts";
import { writeError } from "../system/stdio.ts";
import { count } from "../system/text.ts";
import { oneLine, sanitiseLine } from "../text/sanitise.ts";
import { addCommand, printResult, type RegisterCommands } from "./command_support.ts";

export function formatGuardReport({ status, path, reason, snippet }: GuardReport): string {
  if (status !== "manual") return `${status} ${path}`;
  return snippet
    ? `Nothing was changed: ${reason}. Add this to ${path}:\n\n${snippet}`
    : `Nothing was changed: ${reason} (${path}).`;
}

export const registerGuard: RegisterCommands = (program, cli) => {
  const { context } = cli;
  const guard = program.command("guard").description(
    "manage the git pre-commit hook that keeps memory files out of commits",
  );
  for (const [name, action] of [["install", "installGuard"], ["remove", "removeGuard"]] as const) {
    addCommand(guard, name, `${name} this repository's pre-commit guard`).action(async () => {
      const report = await (await import("../guard/hook_file.ts"))[action](
        context.env,
        context.env.cwd,
      );
      printResult(cli, report, () => formatGuardReport(report));
    });
  }
  addCommand(
    guard,
    "check [files...]",
    "look for memory files among the staged files, or the files that you name",
  ).option(
    "--all",
    "check every tracked file, for CI",
  ).action(async (files: string[], { all }) => {
    const isSkipped = context.env.variables.SKIP_MEMO_HOOK === "1";
    const findings = isSkipped ? [] : await (await import("../guard/check.ts")).checkFiles(
      context,
      context.env.cwd,
      !!all,
      files,
    );
    cli.exitCode = Number(findings.length > 0);
    if (cli.json || findings.length === 0) {
      return printResult(
        cli,
        { ok: findings.length === 0, findings },
        () => "No memory files found.",
      );
    }
    const briefs = findings.filter(({ reason }) => reason.includes("brief"));
    const paths = findings.filter((finding) => !briefs.includes(finding)).slice(0, 20)
      .map(({ path }) => asArgument(path));
    const moveCommand = `${pasteableCommand(["import", ...paths])} && git rm --cached ${
      paths.map(shellWord).join(" ")
    }`;
    writeError([
      // The guard's script looks for these words, to distinguish a finding from a crash.
      `carryover guard: refusing ${
        count(findings.length, "file")
      }. Memory belongs in the vault, not in git:`,
      ...findings.map(({ path, reason }) => `  ${oneLine(path, 1000)} (${reason})`),
      ...paths.length > 0
        ? [
          sanitiseLine(
            `Move ${briefs.length > 0 ? "the memory files" : "them"} there: ${moveCommand}`,
          ),
        ]
        : [],
      ...briefs.length > 0
        ? [
          `Take the brief out of ${
            oneLine(briefs.map(({ path }) => path).join(", "), 1000)
          }: every session gets its own from the vault.`,
        ]
        : [],
      "To commit anyway, set SKIP_MEMO_HOOK=1 or run: carryover config add guard.allow GLOB\n",
    ].join("\n"));
  });
};
