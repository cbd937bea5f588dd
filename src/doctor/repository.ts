/** Checks the working directory's project: its identity, its worktree and the pre-commit guard. */
import { identityLine } from "../brief/brief.ts";
import { isIgnored } from "../capture/consent.ts";
import { worktreeProblem } from "../events/notices.ts";
import { checkFiles } from "../guard/check.ts";
import {
  guardScriptPath,
  guardScriptText,
  hookState,
  writeGuardScript,
} from "../guard/hook_file.ts";
import type { Context } from "../home/context.ts";
import { IGNORED_FOLDER_NOTICE } from "../home/ignore.ts";
import { identityWarningLine, identityWarnings } from "../projects/identity_warnings.ts";
import { projectAt } from "../projects/identify.ts";
import { codeOf, describeError } from "../system/errors.ts";
import { exists, readText } from "../system/files.ts";
import { isOwnershipRefusal, trustCommand, tryGit } from "../system/git.ts";
import { isRunnable } from "../system/programs.ts";
import { asArgument, pasteableCommand, shellWord } from "../system/quoting.ts";
import { type Check, fail, FIX_COMMAND, ok, skip, warn } from "./check.ts";

function guardFailure(error: unknown): Check[] {
  const message = `The guard cannot check commits here: ${describeError(error)}`;
  return [fail("guard", message, "carryover guard check")];
}

const JJ_GUARD_CHECK = ok(
  "guard.jj",
  "jj runs no pre-commit hook; carryover guard check --all finds memory files",
);

/** Says why git gave no answer about a repository's hooks. */
async function explainUncheckedGuard({ env }: Context, top: string): Promise<Check> {
  const result = await tryGit(env, ["rev-parse", "--show-toplevel"], { cwd: top });
  const message = "The pre-commit guard and tracked memory files are not checked";
  return isOwnershipRefusal(result)
    ? warn("guard", `${message}: git refuses ${top}, which another user owns`, trustCommand(top))
    : skip("guard", `${message}: ${result ? result.error : "git does not run"}`);
}

/** Checks that git runs an up-to-date pre-commit guard, and that no memory files are tracked. */
async function checkGuard(context: Context, top: string): Promise<Check[]> {
  const { env } = context;
  if (!exists(`${top}/.git`) && exists(`${top}/.jj`)) return [JJ_GUARD_CHECK];
  const state = await hookState(env, top);
  if (!state) return exists(`${top}/.git`) ? [await explainUncheckedGuard(context, top)] : [];
  // Run the guard's check as a commit would, to see if it throws. A failing guard lets every commit
  // through.
  await checkFiles(context, top, false);
  const script = guardScriptPath(env);
  const tracked = (await checkFiles(context, top, true)).map(({ path }) => path);
  const trackedCheck = tracked.length === 0
    ? ok("guard.tracked", "The repository tracks no memory files")
    : warn(
      "guard.tracked",
      `The repository already tracks memory files: ${tracked.slice(0, 5).join(", ")}`,
      pasteableCommand(["import", ...tracked.slice(0, 5).map(asArgument)]),
    );
  if (!state.installed && !state.isActive) {
    return [
      ok("guard", "The pre-commit guard is not installed; carryover guard install adds it"),
      trackedCheck,
    ];
  }
  if (!state.isActive) {
    const [reason, fix] = state.path !== state.defaultPath
      ? [`core.hooksPath sends it to ${state.path}`, "carryover guard install"]
      : isRunnable(env, state.path)
      ? [`${state.path} exits before our line`, "carryover guard install"]
      : [`${state.path} is not executable`, `chmod +x ${shellWord(state.path)}`];
    return [fail("guard", `git does not reach the guard: ${reason}`, fix), trackedCheck];
  }
  const isCurrent = isRunnable(env, script) && readText(script) === guardScriptText(env);
  const outdatedCheck = fail(
    "guard",
    `The guard's script ${script} is missing or outdated`,
    FIX_COMMAND,
    () => writeGuardScript(env),
  );
  return [
    isCurrent ? ok("guard", "git reaches the pre-commit guard") : outdatedCheck,
    ...exists(`${top}/.jj`) ? [JJ_GUARD_CHECK] : [],
    trackedCheck,
  ];
}

export async function checkRepository(context: Context): Promise<Check[]> {
  try {
    const ignored = isIgnored(context, context.env.cwd)
      ? [ok("project.ignored", IGNORED_FOLDER_NOTICE)]
      : [];
    const project = await projectAt(context, context.env.cwd);
    if (!project?.checkout) return [ok("project", "This folder is not a project"), ...ignored];
    const worktreeIssue = worktreeProblem(project.checkout);
    return [
      ok("project", identityLine(project, project.checkout.branch)),
      ...ignored,
      ...identityWarnings(context.env, project).map((warning) =>
        warning.isUrgent
          ? warn(
            "project.identity",
            `${warning.problem}. ${warning.condition}, run the fix`,
            warning.fix,
          )
          : ok("project.identity", identityWarningLine(warning))
      ),
      ...worktreeIssue
        ? [fail("project.worktree", worktreeIssue.problem, worktreeIssue.repair)]
        : await checkGuard(context, project.checkout.top).catch(guardFailure),
    ];
  } catch (error) {
    // `checkVault` already reports a vault format that is too new.
    return codeOf(error) === "NEWER_FORMAT"
      ? []
      : [fail("project", describeError(error), "carryover project")];
  }
}
