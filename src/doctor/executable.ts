/** Checks the running executable: its version, its location on PATH, its permissions, and git. */
import { dirname } from "pathe";
import type { Context } from "../home/context.ts";
import { runningExecutable, stableExecutable } from "../install/site.ts";
import { currentBuild } from "../system/build.ts";
import { deadlineIn } from "../system/deadline.ts";
import { modeOf, realPath } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import { findPrograms } from "../system/programs.ts";
import { shellWord } from "../system/quoting.ts";
import { VERSION } from "../system/version.ts";
import { type Check, fail, ok, warn } from "./check.ts";

const GIT_TIMEOUT_MS = 10_000;

/** Checks that `carryover` on PATH is this executable, or a version manager's shim. */
function checkOnPath({ env }: Context): Check {
  const id = "executable.path";
  const [firstOnPath] = findPrograms(env, "carryover");
  const runningPath = realPath(runningExecutable(env) ?? firstOnPath ?? "");
  const folder = dirname(stableExecutable(env) ?? runningPath);
  const fix = env.platform === "windows"
    ? `$env:Path = "${folder};$env:Path"`
    : `export PATH="${folder}:$PATH"`;
  if (!firstOnPath) {
    return warn(id, "carryover is not on PATH, and a project's MCP entries start it by name", fix);
  }
  const isSameExecutable = realPath(firstOnPath) === runningPath || /\/shims\//.test(firstOnPath);
  return isSameExecutable
    ? ok(id, `On PATH at ${firstOnPath}`)
    : warn(id, `PATH leads to another carryover, ${firstOnPath}`, fix);
}

/**
 * Fails if any user can overwrite the executable, which every hook runs. The `setup` task of 0.1.0
 * left the compat build world-writable.
 */
function checkNotWorldWritable({ env }: Context): Check[] {
  const path = runningExecutable(env);
  if (!path || env.platform === "windows" || !((modeOf(path) ?? 0) & 0o002)) return [];
  return [
    fail("executable.mode", `Any user can overwrite ${path}`, `chmod go-w ${shellWord(path)}`),
  ];
}

async function checkGit({ env }: Context): Promise<Check> {
  const id = "executable.git";
  const result = await tryGit(env, ["--version"], {
    cwd: "/",
    deadline: deadlineIn(GIT_TIMEOUT_MS),
  });
  if (result?.ok) return ok(id, `git runs: ${result.text}`);
  const [path] = findPrograms(env, "git");
  const problem = path
    ? `${path} does not run (${result?.error || "no answer"})`
    : "git is not on PATH";
  return warn(
    id,
    `${problem}, so sync, the guard and why cannot work, and a handoff lacks the state of the work tree`,
    path ? "install git again" : "install git, and put it on PATH",
  );
}

export async function checkExecutable(context: Context): Promise<Check[]> {
  const { env } = context;
  const isGranted = (name: "run" | "ffi" | "sys"): boolean =>
    Deno.permissions.querySync({ name }).state === "granted";
  const unneededPermissions = (["run", "ffi", "sys"] as const).filter(isGranted);
  return [
    ok(
      "executable.version",
      `carryover ${VERSION}, ${currentBuild()} build, Deno ${Deno.version.deno}`,
    ),
    checkOnPath(context),
    ...checkNotWorldWritable(context),
    await checkGit(context),
    unneededPermissions.length > 0
      ? warn(
        "executable.permissions",
        `It runs with permissions that it does not need: ${unneededPermissions.join(", ")}`,
        "deno task setup",
      )
      : ok(
        "executable.permissions",
        "Permissions are limited as intended: no arbitrary programs, native code or system queries",
      ),
    ...env.variables.CARRYOVER_OFF === "1"
      ? [
        fail(
          "executable.off",
          "CARRYOVER_OFF=1 is set, so hooks do nothing",
          "unset CARRYOVER_OFF",
        ),
      ]
      : [],
  ];
}
