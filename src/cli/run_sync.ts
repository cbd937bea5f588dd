/** Runs the `sync` command: validates its flags, asks for consent and passphrases, and reports. */
import { GLOBAL } from "../home/layout.ts";
import { requireProject } from "../projects/identify.ts";
import { listProjects, type Project, type StoredProject } from "../projects/projects.ts";
import { memoryOf, requireLocalVault } from "../operations/routing/memory.ts";
import { takeUnprintedSyncNotices } from "../sync/notices.ts";
import { writeAutoSync } from "../sync/auto_sync_status.ts";
import { syncAll, type SyncFailure } from "../operations/sync_all.ts";
import { joinReports, type SyncReport } from "../sync/report.ts";
import { syncReportText } from "../sync/report_text.ts";
import { isSameRemote, listSyncRemotes } from "../sync/git/sync_remotes.ts";
import { type GitSyncRequest, syncVault } from "../sync/git/sync.ts";
import { absolutePath } from "../system/environment.ts";
import { Failure } from "../system/errors.ts";
import { writeError } from "../system/stdio.ts";
import { oneLine } from "../text/sanitise.ts";
import { type Cli, isInteractive, print, printResult } from "./command_support.ts";
import { createReplacePrompt, type RemoteChoice, unshare } from "./sync_remotes.ts";

interface SyncOptions extends RemoteChoice {
  project?: string;
  remote?: string;
  bundle?: string;
  encrypt?: boolean;
  sessions?: boolean;
  unshare?: boolean;
  yes?: boolean;
}

/** Prints a line ahead of the result. With `--json` it goes to stderr, so stdout is only JSON. */
function printNotice({ json }: Cli, line: string): void {
  if (json) writeError(`${oneLine(line, 100_000)}\n`);
  else print(oneLine(line, 100_000));
}

/**
 * Returns the callback that asks for consent before data is sent to a new destination. Answers are
 * cached, so a retry does not ask again.
 */
function createConsentPrompt(cli: Cli, { dryRun, yes }: SyncOptions): GitSyncRequest["confirm"] {
  const { env, config } = cli.context;
  const answers = new Map<string, boolean>();
  const describeProjects = (projects: StoredProject[]): string[] =>
    projects.map(({ id, name }) => `${name} (${id})`);
  return async (peer, projects) => {
    const willAsk = !dryRun && !yes && isInteractive(cli);
    const verb = yes || willAsk ? "goes" : "would go";
    const statement = projects
      ? `${peer} also holds ${
        describeProjects(projects).join(", ")
      }. What you have saved there ${verb} to it too.`
      : `The whole vault ${verb} to ${peer}: ${
        [...describeProjects(listProjects(env)), "the global records"].join(", ")
      }` +
        `, personal records included${config.syncSessions ? ", with their sessions" : ""}.`;
    if (answers.has(statement)) return !!answers.get(statement);
    printNotice(cli, statement);
    const answer = willAsk
      ? await (await import("./prompts.ts")).confirm("Send all of that?")
      : !!(dryRun || yes);
    answers.set(statement, answer);
    return answer;
  };
}

/** Returns the bundle's passphrase, from the environment or a prompt. A new one is typed twice. */
async function askPassphrase(cli: Cli, path: string, isNew: boolean): Promise<string> {
  const fromEnvironment = cli.context.env.variables.CARRYOVER_PASSPHRASE;
  if (fromEnvironment) return fromEnvironment;
  if (!isInteractive(cli)) {
    const message =
      `"${path}" needs a passphrase: set CARRYOVER_PASSPHRASE, or run this in a terminal`;
    throw new Failure("REFUSED", message);
  }
  const { askSecret } = await import("./prompts.ts");
  const ask = async (message: string): Promise<string> => {
    const answer = await askSecret(message);
    if (answer) return answer;
    throw new Failure("REFUSED", "No passphrase was given. Nothing was changed");
  };
  const passphrase = await ask(isNew ? "A passphrase for the bundle" : "The bundle's passphrase");
  if (!isNew || await ask("The same again") === passphrase) return passphrase;
  throw new Failure("REFUSED", "The two passphrases differ. Nothing was changed");
}

/** Returns `--remote`. Git runs in one of carryover's own folders, so a path is made absolute. */
function namedRemote({ context }: Cli, { remote }: SyncOptions): string | undefined {
  return remote && !/^[^/]{2,}:/.test(remote) ? absolutePath(context.env, remote) : remote;
}

/** Whether `--remote` names the hybrid server, which is no git remote. */
function namesServer({ context: { config } }: Cli, { remote }: SyncOptions): boolean {
  const withoutSlash = (url = ""): string => url.replace(/\/$/, "");
  return config.mode === "hybrid" && !!remote && withoutSlash(remote) === withoutSlash(config.url);
}

/** Syncs with the remote or the bundle that the flags name. */
async function syncWithDestination(
  cli: Cli,
  options: SyncOptions,
  project?: Project,
): Promise<SyncReport> {
  const { context, context: { env } } = cli;
  const { dryRun, encrypt, sessions } = options;
  const remote = namedRemote(cli, options);
  const bundle = options.bundle && absolutePath(env, options.bundle);
  const existingShare = (remote ? await listSyncRemotes(env) : [])
    .find((share) => isSameRemote(share.remote, remote ?? ""));
  const gotWholeVault = existingShare && !existingShare.projects;
  const current = project ?? await requireProject(context).catch(() => undefined);
  const report = await syncVault(context, {
    remote,
    bundle,
    project,
    projects: project && [project.id],
    current: current?.id,
    checkout: current?.checkout,
    sessions,
    remember: !!remote,
    dryRun,
    encrypt,
    hasPassphrase: !!env.variables.CARRYOVER_PASSPHRASE,
    passphrase: (isNew) => askPassphrase(cli, bundle ?? "", isNew),
    confirm: createConsentPrompt(cli, options),
    replacesOthers: createReplacePrompt(cli, options, (line) => printNotice(cli, line)),
  });
  if (gotWholeVault && project && !dryRun) {
    printNotice(
      cli,
      `The whole vault no longer goes to ${report.peer}. What went before stays there.`,
    );
  }
  return report;
}

export async function runSync(cli: Cli, options: SyncOptions): Promise<void> {
  const { context } = cli;
  const { dryRun, sessions } = options;
  requireLocalVault(context, "sync");
  // Reject empty values: an unset shell variable must not widen one project to the whole vault.
  for (const flag of ["project", "remote", "bundle"] as const) {
    if (options[flag] === "") throw new Failure("USAGE", `--${flag} is empty`);
  }
  if (options.encrypt && !options.bundle) {
    throw new Failure("USAGE", "--encrypt needs --bundle FILE");
  }
  if ((options.add || options.replace) && !options.remote) {
    throw new Failure("USAGE", `--${options.add ? "add" : "replace"} needs --remote URL`);
  }
  if (options.sessions !== undefined && !options.project) {
    throw new Failure("USAGE", "--sessions needs --project. For the whole vault, set syncSessions");
  }
  const only = options.project ? await requireProject(context, options.project) : undefined;
  if (options.unshare) return await unshare(cli, only, namedRemote(cli, options));
  let reports: SyncReport[];
  let failed: SyncFailure[] = [];
  const serverOnly = namesServer(cli, options) && !options.add && !options.replace;
  if ((options.remote && !serverOnly) || options.bundle) {
    reports = [await syncWithDestination(cli, options, only)];
  } else {
    const usesServer = memoryOf(context).usesServer;
    const currentProjects = usesServer
      ? await requireProject(context).then((project) => [project], () => [])
      : [];
    ({ reports, failed } = await syncAll(context, {
      only,
      sessions,
      currentProjects,
      serverOnly,
      dryRun,
    }));
    // Discard the pending sync news: the report below has the same information.
    for (const { id } of currentProjects) takeUnprintedSyncNotices(context.env, id);
    if (!only && !serverOnly && !dryRun && failed.length === 0) {
      writeAutoSync(context.env, undefined);
    }
  }
  if (reports.length === 0) {
    const message = failed.map(({ message }) => message).join("; ") ||
      "Nothing to sync with yet: give --remote URL or --bundle FILE";
    throw new Failure(failed[0]?.code ?? "USAGE", message);
  }
  const combined = joinReports(reports);
  if (!dryRun && combined.incoming.length > 0) await memoryOf(context).afterWrite(GLOBAL);
  printResult(
    cli,
    { ...combined, ...reports.length + failed.length > 1 && { peers: reports, failed } },
    () => reports.map(syncReportText).join("\n"),
  );
  for (const { message } of failed) writeError(`carryover: ${oneLine(message, 2000)}\n`);
  if (failed.length > 0) cli.exitCode = 1;
}
