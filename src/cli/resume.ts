/**
 * The `resume` command: chooses the work that this checkout's next session continues, and prints
 * the shell command that starts a host on it.
 */
import { clearResumeChoice, saveResumeChoice, standpointIn } from "../handoff/standpoint.ts";
import { NOTES_HOST } from "../handoff/work.ts";
import { checkWritesAllowed } from "../home/format.ts";
import { findHost, HOSTS } from "../hosts/catalog.ts";
import type { Host } from "../hosts/host.ts";
import { performOperation } from "../operations/perform.ts";
import { type Resumable, resumeOperation } from "../operations/resume.ts";
import type { Checkout } from "../projects/checkout.ts";
import type { Project } from "../projects/projects.ts";
import { isWithin } from "../system/environment.ts";
import { Failure } from "../system/errors.ts";
import { realPath, writeAtomic } from "../system/files.ts";
import { shellCommand, userShell } from "../system/quoting.ts";
import { writeError, writeOut } from "../system/stdio.ts";
import { oneLine, sanitiseLine, terminalSafeJson } from "../text/sanitise.ts";
import { callerForRead, type Cli, printResult, projectFromOptions } from "./command_support.ts";

export interface ResumeOptions {
  /** The host to start. The default is the host of the resumed session. */
  in?: string;
  /** Copy the whole conversation into a native session of that host. */
  whole?: boolean;
  /** Drop the choice that an earlier `resume` made. */
  cancel?: boolean;
  project?: string;
}

const FIRST_PROMPT = "Continue from the carryover handoff.";

const hostIdsWhere = (test: (host: Host) => unknown): string =>
  HOSTS.filter(test).map(({ id }) => id).join(", ");

/** Returns the named host. Throws if it cannot be started, or does not support `--whole`. */
function requireCapableHost(name: string, whole: boolean | undefined): Host {
  const host = findHost(name);
  const isCapable = (candidate: Host): unknown =>
    whole ? candidate.nativeSession : candidate.commandWithPrompt ?? candidate.program;
  if (host && isCapable(host)) return host;
  const problem = !host
    ? `Unknown host "${oneLine(name, 60)}"`
    : whole
    ? `--whole cannot write a session for ${host.name}`
    : `No command starts ${host.name}`;
  throw new Failure("USAGE", `${problem}: use --in with one of ${hostIdsWhere(isCapable)}`);
}

/**
 * Writes the conversation as a new session in the host's own format, and returns its id. Returns
 * undefined if there is no conversation, which is the case without `--whole`.
 */
function writeNativeSession(
  cli: Cli,
  host: Host,
  resumable: Resumable,
  cwd: string,
  { branch }: Checkout,
): string | undefined {
  const { session: copyOf, messages } = resumable;
  const file = messages &&
    host.nativeSession?.buildFile(cli.context.env, { copyOf, messages, cwd, branch });
  if (file) {
    writeAtomic(
      file.path,
      file.records.map((record) => `${JSON.stringify(record)}\n`).join(""),
    );
  }
  return file?.id;
}

/** Returns the lines that tell the user which session is resumed, with any caveats. */
function describeResumption(
  { session, task, branch, teammate, leftOut }: Resumable,
  checkout: Checkout,
): string[] {
  return [
    `The next session here carries on ${session}${teammate ? ` (teammate ${teammate}'s)` : ""}${
      task ? `: ${task}` : ""
    }`,
    ...branch && checkout.branch && branch !== checkout.branch
      ? [`That work was on branch ${branch}, and this checkout is on ${checkout.branch}.`]
      : [],
    ...leftOut
      ? [`The conversation is long, so ${leftOut} of its earlier messages and steps are left out.`]
      : [],
  ];
}

/** Finds the work. On a terminal, the user chooses if there are no words or only weak matches. */
async function findResumable(
  cli: Cli,
  project: Project,
  words: string[],
  whole: boolean | undefined,
): Promise<Resumable> {
  const { context, json } = cli;
  // Standard output may be going to `eval`, so the picker draws on standard error.
  const picker = !json && Deno.stdin.isTerminal() && Deno.stderr.isTerminal()
    ? await import("./resume_picker.ts")
    : undefined;
  let wanted = words.join(" ") || await picker?.pickWork(cli, project);
  while (true) {
    const input = { wanted, whole, offerClosest: picker && true };
    const found = await performOperation(
      context,
      project,
      resumeOperation,
      input,
      callerForRead(context),
    );
    if (!("closest" in found)) return found;
    wanted = await picker?.pickClosest(found);
  }
}

function cancelChoice(cli: Cli, project: Project): void {
  const { chosen } = standpointIn(cli.context, project);
  clearResumeChoice(cli.context.env, project);
  if (standpointIn(cli.context, project).chosen) {
    throw new Failure(
      "FAILED",
      `The choice of ${chosen} could not be removed: see carryover doctor`,
    );
  }
  printResult(
    cli,
    { cancelled: chosen ?? null },
    () =>
      chosen
        ? `The next session here no longer carries on ${sanitiseLine(chosen)}.`
        : "No work is picked for the next session here.",
  );
}

export async function runResume(
  cli: Cli,
  words: string[],
  options: ResumeOptions,
): Promise<void> {
  const { context, json } = cli;
  const { env } = context;
  const { whole } = options;
  if (options.cancel && (words.length > 0 || whole || options.in !== undefined)) {
    throw new Failure("USAGE", "--cancel takes no session, words, --in or --whole");
  }
  const requestedHost = options.in === undefined
    ? undefined
    : requireCapableHost(options.in, whole);
  const project = await projectFromOptions(cli, { ...options });
  const { checkout } = project;
  if (!checkout) {
    throw new Failure("USAGE", "resume needs a checkout: run it in one, or give --project a path");
  }
  checkWritesAllowed(context);
  if (options.cancel) return cancelChoice(cli, project);
  const resumable = await findResumable(cli, project, words, whole);
  if (!requestedHost && resumable.host === NOTES_HOST) {
    throw new Failure(
      "USAGE",
      `${resumable.session} is a note, with no agent of its own: name one with --in`,
    );
  }
  const host = requestedHost ?? requireCapableHost(resumable.host, whole);
  const currentFolder = realPath(env.cwd);
  const cwd = isWithin(currentFolder, checkout.top)
    ? currentFolder
    : [checkout.top, checkout.folder ?? []].flat().join("/");
  const hostSession = writeNativeSession(cli, host, resumable, cwd, checkout);
  saveResumeChoice(env, project.id, checkout.top, resumable.session);
  const startArguments =
    hostSession && host.nativeSession?.resumeCommand(hostSession, FIRST_PROMPT) ||
    (host.commandWithPrompt?.(FIRST_PROMPT) ?? [host.program ?? host.id]);
  const command = shellCommand(
    userShell(env),
    startArguments,
    cwd === currentFolder ? undefined : cwd,
  );
  if (json) {
    return writeOut(
      `${terminalSafeJson({ session: resumable.session, host: host.id, command, hostSession })}\n`,
    );
  }
  for (const note of describeResumption(resumable, checkout)) writeError(`${sanitiseLine(note)}\n`);
  writeOut(`${command}\n`);
}
