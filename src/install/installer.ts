/**
 * The entry point for previewing, installing and uninstalling. All three build the same kind of
 * plan, and files are written only at the end and only if the request sets `apply`.
 */
import { type Context, withNamedLock } from "../home/context.ts";
import type { Host, InstallScope } from "../hosts/host.ts";
import { projectAt } from "../projects/identify.ts";
import { writeBriefFile } from "../operations/routing/brief_file.ts";
import { memoryOf } from "../operations/routing/memory.ts";
import { isWithin } from "../system/environment.ts";
import { Failure } from "../system/errors.ts";
import { removeFile } from "../system/files.ts";
import { findPrograms } from "../system/programs.ts";
import { applyPlan } from "./apply.ts";
import { type BackupReport, cleanUpBackups } from "./backups.ts";
import type { ChannelSelection } from "./pieces.ts";
import { type InstallIntent, makePlan, type Plan } from "./plan.ts";
import type { ConflictPolicy, FileChange } from "./plan_file.ts";
import { buildReportRows, type InstallReport, type Preflight } from "./report.ts";
import { openSite, resolveProductRoot, stableExecutable } from "./site.ts";
import { SKILL_NAMES, type TemplateValues } from "./templates.ts";

export interface InstallRequest
  extends
    ChannelSelection,
    Omit<TemplateValues, "executable">,
    Pick<InstallIntent, "remove" | "publishing" | "keptFiles"> {
  hosts: Host[];
  scope: InstallScope;
  policy: ConflictPolicy;
  productRoot?: string;
  apply: boolean;
}

export { selectHosts } from "./detect.ts";

const MAX_ATTEMPTS = 3;

function runPreflightChecks(
  { env }: Context,
  request: InstallRequest,
  command: string | undefined,
): Preflight {
  const warnings: string[] = [];
  const runsCommand = request.channels.includes("hooks") || request.channels.includes("mcp");
  const needsExecutable = runsCommand && !request.remove;
  if (needsExecutable && !command) {
    warnings.push("No runnable carryover was found: put it on PATH, or use --force");
  } else if (
    needsExecutable && request.scope === "local" && findPrograms(env, "carryover").length === 0
  ) {
    warnings.push("carryover is not on PATH, and a project's MCP entries start it by name");
  }
  if (request.hosts.length === 0) warnings.push("No host was detected: name one with --host");
  const isWindows = env.platform === "windows";
  return {
    platform: env.platform,
    command: command ?? null,
    shell: isWindows ? "powershell" : "sh",
    chmodAttempted: false,
    ok: !needsExecutable || !!command,
    warnings,
  };
}

interface ApplyResult {
  plan: Plan;
  backups?: BackupReport;
}

/**
 * Plans and writes the changes under the install lock, and retries if another program changes a
 * file meanwhile. Then writes or removes the project's brief file, if a host uses that file.
 */
async function applyIntent(context: Context, intent: InstallIntent): Promise<ApplyResult> {
  const { site } = intent;
  const { plan, backups } = await withNamedLock(context, "install", (): ApplyResult => {
    const changes: FileChange[] = [];
    for (let attempt = 1;; attempt++) {
      const plan = makePlan(intent);
      const hadConcurrentEdit = applyPlan(plan);
      changes.push(...plan.changes);
      if (hadConcurrentEdit && attempt < MAX_ATTEMPTS) continue;
      return { plan, backups: intent.remove ? cleanUpBackups(site.env, changes) : undefined };
    }
  });
  const hasBriefFile = plan.hosts.some(({ add, remove }) =>
    [...add, ...remove].some(({ channel }) => channel === "brief")
  );
  const project = hasBriefFile && await projectAt(context, site.root);
  if (project && !intent.remove) await writeBriefFile(context, memoryOf(context).brief, project);
  else if (project && site.briefFile) removeFile(site.briefFile);
  return { plan, backups };
}

/** Validates a request, runs the checks that come before an install, and finds the site. */
async function prepare(
  context: Context,
  request: InstallRequest,
): Promise<{ intent: InstallIntent; preflight: Preflight; productRoot: string }> {
  const { env } = context;
  const unknownSkill = request.skills?.find((name) => !SKILL_NAMES.includes(name));
  if (unknownSkill) {
    throw new Failure("USAGE", `Unknown skill "${unknownSkill}": use ${SKILL_NAMES.join(" or ")}`);
  }
  const productRoot = resolveProductRoot(env, request.productRoot);
  const command = stableExecutable(env);
  const preflight = runPreflightChecks(context, request, command);
  const executable = command ?? "carryover";
  const site = await openSite(context, request.scope, productRoot, executable, request.hosts);
  if (site.local && isWithin(env.carryoverHome, productRoot)) {
    preflight.warnings.push(
      `The vault must not be inside this project: move CARRYOVER_HOME`,
    );
  }
  const intent = { ...request, site, templateValues: { ...request, executable } };
  return { intent, preflight, productRoot };
}

/** Lists the files in which the policy `force` would replace the user's own text. Writes nothing. */
export async function findConflicts(context: Context, request: InstallRequest): Promise<string[]> {
  const { intent, preflight } = await prepare(context, request);
  // `force` also overrides a failed check, which is no conflict.
  if (!preflight.ok) return [];
  return makePlan({ ...intent, policy: "force" }).changes
    .filter(({ outcome, isConflict }) => outcome === "change" && isConflict)
    .map(({ resolvedPath }) => resolvedPath);
}

export async function runInstaller(
  context: Context,
  request: InstallRequest,
): Promise<InstallReport> {
  const { env } = context;
  const { scope, hosts, policy } = request;
  const { intent, preflight, productRoot } = await prepare(context, request);
  const isBlocked = !preflight.ok && policy !== "force";
  const shouldApply = request.apply && !isBlocked;
  const { plan, backups }: ApplyResult = shouldApply
    ? await applyIntent(context, intent)
    : { plan: makePlan(intent) };
  preflight.chmodAttempted = shouldApply && env.platform !== "windows" &&
    plan.changes.some(({ outcome, executable }) => outcome === "change" && executable);
  const results = buildReportRows(plan, shouldApply).map((row) =>
    isBlocked && row.status === "preview"
      ? { ...row, status: "refused" as const, reason: preflight.warnings[0] }
      : row
  );
  const hasStatus = (...statuses: string[]): boolean =>
    results.some(({ status }) => statuses.includes(status));
  const failureStatus = hasStatus("installed", "removed", "unchanged") && !isBlocked
    ? "partial"
    : "refused";
  return {
    status: !request.apply
      ? "preview"
      : hasStatus("refused") || isBlocked
      ? failureStatus
      : "applied",
    scope,
    hosts: hosts.map(({ id }) => id),
    installedHosts: plan.installedHosts,
    conflictPolicy: policy,
    productRoot,
    preflight,
    results,
    nextSteps: results.flatMap(({ host, nextSteps = [] }) =>
      nextSteps.map((step) => `${host}: ${step}`)
    ),
    backups,
  };
}
