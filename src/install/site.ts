/**
 * Builds the `Site` of an installation: its root folder, and the command with which hosts start
 * carryover.
 */
import { basename, dirname, normalize } from "pathe";
import type { Context } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import type { Host, InstallScope, Site } from "../hosts/host.ts";
import { findCheckout } from "../projects/checkout.ts";
import { projectAt } from "../projects/identify.ts";
import { isCompiled } from "../system/build.ts";
import { absolutePath, type Environment } from "../system/environment.ts";
import { attempt, Failure } from "../system/errors.ts";
import { readText, realPath, statOf } from "../system/files.ts";
import { findPrograms, isRunnable } from "../system/programs.ts";
import { detectedHosts } from "./detect.ts";
import { removeBlock } from "./formats/markdown.ts";
import { readReceipts } from "./receipts.ts";

/** Returns the path of the running executable, or undefined when carryover is used as a library. */
export function runningExecutable(env: Environment): string | undefined {
  const path = isCompiled() ? Deno.execPath() : env.variables.CARRYOVER_LAUNCHER;
  return path && normalize(path);
}

/**
 * Returns a path to carryover that stays valid after an upgrade. Package managers delete the old
 * version's folder, so a link to the executable is preferred: `/opt/homebrew/bin/carryover` instead
 * of `/opt/homebrew/Cellar/carryover/1.0.0/bin/carryover`.
 */
export function stableExecutable(
  env: Environment,
  running = runningExecutable(env),
): string | undefined {
  const onPath = findPrograms(env, "carryover");
  if (!running) return onPath[0];
  const resolvedPath = realPath(running);
  const packageManagerLinks = [
    resolvedPath.replace(/\/Cellar\/carryover\/[^/]+\/bin\//, "/bin/"),
    resolvedPath.replace(/\/Cellar\/carryover\/[^/]+\//, "/opt/carryover/"),
    `${dirname(dirname(resolvedPath))}/current/${basename(resolvedPath)}`,
  ];
  // Shells set the variable `_` to the path of the command that they run.
  const links = [...onPath, ...packageManagerLinks, running, env.variables._ ?? ""]
    .filter((path) =>
      path !== resolvedPath && path.includes("/") && realPath(path) === resolvedPath
    );
  const best = links[0] === undefined ? resolvedPath : absolutePath(env, links[0]);
  return isRunnable(env, best) ? best : onPath[0];
}

/** Whether a file exists and holds any text besides carryover's block. */
function hasUserContent(path: string): boolean {
  const text = statOf(path)?.isFile ? attempt(() => readText(path)) : undefined;
  return text !== undefined &&
    (attempt(() => removeBlock(text)) ?? text).trim() !== "";
}

/** Returns the root folder of a project install: `--product-root`, or the top of the checkout. */
export function resolveProductRoot(env: Environment, requestedRoot: string | undefined): string {
  const root = requestedRoot ? absolutePath(env, requestedRoot) : findCheckout(env, env.cwd).top;
  if (!statOf(root)?.isDirectory) {
    throw new Failure("USAGE", `The product root "${root}" is not a folder`);
  }
  return root;
}

/** Returns the hosts that are detected here, or that carryover is or will be installed for. */
function hostIdsOnMachine(env: Environment, requestedHosts: Host[]): string[] {
  return [
    ...[...requestedHosts, ...detectedHosts(env)].map(({ id }) => id),
    ...readReceipts(env).installations.map(({ host }) => host),
  ];
}

export async function openSite(
  context: Context,
  scope: InstallScope,
  productRoot: string,
  executable: string,
  requestedHosts: Host[] = [],
): Promise<Site> {
  const { env } = context;
  if (scope === "global") {
    // Hosts start MCP servers with a reduced environment, so the entry must set a custom home.
    const customHomeEnv = env.carryoverHome === `${env.home}/.carryover`
      ? undefined
      : { CARRYOVER_HOME: env.carryoverHome };
    const server = { command: executable, args: ["mcp"], env: customHomeEnv };
    let hostIds: string[] | undefined;
    const hasHost = (id: string): boolean =>
      (hostIds ??= hostIdsOnMachine(env, requestedHosts)).includes(id);
    return { env, scope, local: false, root: env.home, server, hasHost, hasUserContent };
  }
  if (realPath(productRoot) === realPath(env.home)) {
    throw new Failure(
      "USAGE",
      "The home folder is not a project: use --scope global, or --product-root DIR",
    );
  }
  const project = await projectAt(context, productRoot).catch(() => undefined);
  const server = { command: "carryover", args: ["mcp"] };
  const briefFile = project && statePath(env, "briefFile", project.id);
  return { env, scope, local: true, root: productRoot, server, briefFile, hasUserContent };
}
