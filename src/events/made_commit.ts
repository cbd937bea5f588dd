/** Decides whether a shell command made a commit in the project, with git or with jj. */
import type { Context } from "../home/context.ts";
import type { ToolResult } from "../hosts/shared/transcripts/turns.ts";
import { type Checkout, findCheckout } from "../projects/checkout.ts";
import { gitOptionsFor } from "../projects/git_options.ts";
import { deadlineIn } from "../system/deadline.ts";
import { type Environment, isWithin } from "../system/environment.ts";
import { tryGit } from "../system/git.ts";
import { resolvePath } from "../system/paths.ts";
import { MESSAGE_FLAG, programOf } from "../text/commands/commands.ts";
import { invocationsOf } from "../text/commands/invocations.ts";
import type { ShellHint } from "../text/commands/shell_hint.ts";

export interface ShellCommandCall {
  command: string;
  shell?: ShellHint;
  /** The folder that the line started in, as paths that are each resolved from the one before. */
  folders: (string | undefined)[];
  result?: ToolResult;
  /** A time before the command started. */
  since: number;
}

/** One `git commit` or `jj commit` in a line. */
interface CommitAttempt {
  /** Where the command ran. Absent if only the shell could tell, as after `cd "$dir"`. */
  folder?: string;
  /** The first line of the message, if the line holds that text. */
  subject?: string;
  endsLine: boolean;
  /** Whether a commit would have left git's confirmation in the output. */
  confirms: boolean;
}

const GIT_TIMEOUT_MS = 300;
const FOLDER_FLAG = /^(?:-[CR]|--repository|--git-dir|--work-tree)$/;
/** The other flags that take a value before the verb. */
const SETTING_FLAG = /^(?:-c|--config(?:-\w+)?|--namespace|--color|--at-op(?:eration)?)$/;
/** The flags with which `commit` only prints. */
const DRY_RUN_FLAG = /^(?:--dry-run|--short|--porcelain|--long|--help|-h)$/;
const QUIET_FLAG = /^(?:-[a-z]*q|--quiet$)/;
/** Matches a pipe or a redirection, other than `||` and `2>&1`. */
const DIVERTS_OUTPUT = /(?<!\|)\|(?!\|)|>(?!&)/;
/** A host may have cut the confirmation out of a longer output. */
const MAX_WHOLE_OUTPUT_CHARS = 4000;
const STILL_STAGED = /^Changes to be committed:/m;
/** What git and jj print after a commit. */
const CONFIRMATION = /^\[[^\n]{1,300} [0-9a-f]{4,64}\] |^Working copy +(?:\(@\) )?now at: /m;
const NOTHING_TO_COMMIT = /^(?:nothing (?:added )?to commit|no changes added to commit)/m;

function changeFolder(env: Environment, from: string | undefined, to = "~"): string | undefined {
  if (/[$`]|^-$/.test(to)) return undefined;
  const path = to.replace(/^~(?=\/|$)/, () => env.home);
  return from || /^(?:\/|[A-Za-z]:)/.test(path) ? resolvePath(from ?? "/", path) : undefined;
}

function literalSubject(args: string[]): string | undefined {
  const at = args.findIndex((word) => MESSAGE_FLAG.test(word));
  const message = args[at] && (args[at].replace(MESSAGE_FLAG, "") || args[at + 1]);
  const [subject] = message?.replace(/^\$\(\s*cat\s*<<.*\n/, "").trim().split("\n", 1) ?? [];
  return subject && !/[$`]/.test(subject) ? subject : undefined;
}

function commitAttemptsIn(
  env: Environment,
  { command: line, shell }: ShellCommandCall,
  start: string,
): CommitAttempt[] {
  const attempts: CommitAttempt[] = [];
  const invocations = invocationsOf(line, shell).map(({ words }) => words);
  let shellFolder: string | undefined = start;
  for (const invocation of invocations) {
    const program = programOf(invocation[0]);
    if (/^(?:cd|pushd)$/.test(program)) shellFolder = changeFolder(env, shellFolder, invocation[1]);
    if (program !== "git" && program !== "jj") continue;
    const args = invocation.slice(1);
    let folder = shellFolder;
    while (args[0]?.startsWith("-")) {
      const [flag = "", value] = args.shift()?.split(/=(.*)/) ?? [];
      if (FOLDER_FLAG.test(flag)) folder = changeFolder(env, folder, value ?? args.shift());
      else if (SETTING_FLAG.test(flag) && value === undefined) args.shift();
    }
    const isCommit = args[0] === "commit" || (program === "jj" && args[0] === "ci");
    if (!isCommit || args.some((word) => DRY_RUN_FLAG.test(word))) continue;
    const endsLine = invocation === invocations.at(-1);
    const confirms = program === "git" && !args.some((word) => QUIET_FLAG.test(word)) &&
      !DIVERTS_OUTPUT.test(line);
    attempts.push({ folder, subject: literalSubject(args), endsLine, confirms });
  }
  return attempts;
}

/** Returns a text's words with a space on each side of each, for matching whole words. */
const spacedWords = (text: string): string =>
  ` ${text} `.toLowerCase().replace(/[\s\p{P}]+/gu, " ");

/**
 * Asks git for a commit that was made since the time `since`. A commit with a known subject may be
 * on any branch, since the line may have left the branch or run in another worktree. The subject
 * only has to be part of the commit's, because a `commit-msg` hook may add to it.
 */
async function hasNewCommit(
  { env, deadline }: Context,
  checkout: Checkout,
  subject: string | undefined,
  since: number,
): Promise<boolean> {
  const options = await gitOptionsFor(env, checkout, deadlineIn(GIT_TIMEOUT_MS, deadline));
  const log = await tryGit(env, [
    ..."log --no-show-signature -n 100 --format=%s".split(" "),
    `--max-age=${Math.floor(since / 1000)}`,
    ...subject ? ["--branches"] : [],
    "HEAD",
    "--",
  ], options);
  if (!log?.ok || log.bytes.length === 0) return false;
  return !subject || spacedWords(log.text).includes(spacedWords(subject));
}

/**
 * Whether the call made a commit in one of the project's worktrees, or in a repository inside the
 * project, such as a submodule.
 *
 * The exit status cannot tell. `git commit -m x && git push` can fail after committing, `git diff
 * --quiet || git commit -am x` can pass without committing, and some hosts report no status. So
 * the line must run a commit command, and git must confirm the commit: by its `[main 1a2b3c4] x`
 * in the output, or else, as after `git commit -q`, by a new commit in the repository. A commit in
 * `cd /tmp/trial && git commit -m x` is confirmed in the output too, so the output counts only if
 * the command is known to have run in the project.
 */
export async function madeCommit(
  context: Context,
  checkout: Checkout,
  call: ShellCommandCall,
): Promise<boolean> {
  const { folders, result, since } = call;
  const { env } = context;
  const start = folders.reduce<string>((from, to) => resolvePath(from, to ?? "."), checkout.top);
  const output = result?.output ?? "";
  const endsInFailure = result?.outcome === "failed" || NOTHING_TO_COMMIT.test(output);
  for (const { folder, subject, endsLine, confirms } of commitAttemptsIn(env, call, start)) {
    const target = folder ? findCheckout(env, folder) : undefined;
    const isInProject = target &&
      (target.main === checkout.main || isWithin(target.top, checkout.top));
    if (isInProject && CONFIRMATION.test(output)) return true;
    // In another repository, only the subject could show that the folder was misjudged.
    if ((endsLine && endsInFailure) || (target && !isInProject && !subject)) continue;
    // Without a subject any new commit would do, so the output must not speak against this commit.
    const isUnconfirmed = confirms && output !== "" && output.length <= MAX_WHOLE_OUTPUT_CHARS &&
      !CONFIRMATION.test(output);
    if (!subject && (isUnconfirmed || STILL_STAGED.test(output))) continue;
    if (await hasNewCommit(context, isInProject ? target : checkout, subject, since)) return true;
  }
  return false;
}
