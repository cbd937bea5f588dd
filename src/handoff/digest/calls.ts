/**
 * Folds tool calls and their results into a digest: files touched, commits, and unresolved
 * failures.
 */
import type { CommandLine } from "../../text/commands/commands.ts";
import { type ShellHint, shellHintOf } from "../../text/commands/shell_hint.ts";
import { nativePathBeside } from "../../system/paths.ts";
import { isWithin } from "../../system/environment.ts";
import { clip } from "../../system/text.ts";
import type { EntryOf } from "../../vault/sessions/session.ts";
import type { Digest, RecentCall } from "./digest.ts";

const MAX_KEPT = { files: 40, outside: 10, commits: 8, calls: 24, failures: 6, passed: 40 };
/**
 * After this many other commands have passed, a failure is dropped. A failed check is dropped only
 * if a similar check has passed too.
 */
const PASSES_UNTIL_DROPPED = 10;
/**
 * Signs of an experiment that may be meant to fail: `$?`, `|| true`, `/tmp/`, a heredoc, `python
 * -c`, a loop.
 */
const EXPERIMENT =
  /(?<!if ?\()\$\?|\|\| *true\b|\/tmp\/|<<|\b(?:python3?|node|ruby) (?:-\w+ )*-[ce] |\bfor \w+ in /;
/** Programs whose operands are all files to print. */
const PRINT_PROGRAMS = /^(?:cat|bat|nl|head|tail|less|get-content)$/i;
/** Programs whose first operand is a pattern or a script, followed by files. */
const SEARCH_PROGRAMS = /^(?:sed|awk|grep|rg|jq)$/;

/**
 * Paths outside the project that are not worth listing: temporary and system files, libraries, and
 * dot folders such as the hosts' own (except worktrees inside them).
 */
const IGNORED_PATHS =
  /^(?:\/private)?\/(?:tmp|var|dev|usr|etc)\/|\/(?:node_modules|Temp|\.(?!\w*worktrees)\w[^/]*)\/(?!worktrees\/)/;

export type CommandParser = (command: string, shell?: ShellHint) => CommandLine;

const isInProject = (path: string): boolean => !/^(?:[/~]|\.\.\/|[A-Za-z]:\/)/.test(path);
const prependPaths = (paths: string[], earlier: string[]): string[] =>
  [...new Set([...paths.toReversed(), ...earlier])].slice(0, MAX_KEPT.files);

/** Returns the files that a shell line reads. Some agents can read files only through the shell. */
function filesReadBy({ steps }: CommandLine, top: string | undefined): string[] {
  return steps.flatMap(({ words: [program = "", ...rest] }) => {
    const operands = rest.filter((word) => !word.startsWith("-"));
    return PRINT_PROGRAMS.test(program)
      ? operands
      : SEARCH_PROGRAMS.test(program)
      ? operands.slice(1)
      : [];
  }).filter((word) => /^[^\s*?$|\\!{]{1,200}$/.test(word))
    .map((path) => nativePathBeside(top, path)).map((path) =>
      top && isWithin(path, top) ? path.slice(top.length + 1) : path.replace(/^\.\//, "")
    );
}

function foldEdit(digest: Digest, paths: string[], at: number): RecentCall {
  const firstTouched = paths.filter((path) => !digest.files.includes(path));
  const firstUncommitted = paths.filter((path) => !digest.uncommitted.includes(path));
  digest.files = prependPaths(paths, digest.files);
  digest.uncommitted = prependPaths(paths, digest.uncommitted);
  digest.editedAt = at;
  return { firstTouched, firstUncommitted };
}

/** Folds in a tool call, and returns whether the call edits a file in the project. */
export function foldCall(
  digest: Digest,
  entry: EntryOf<"tool">,
  parseCommand?: CommandParser,
): boolean {
  const { call, command = "", edits, at } = entry;
  const line = command
    ? parseCommand?.(command, shellHintOf(entry, digest.start.worktree))
    : undefined;
  const jobs = line?.jobs ?? [];
  const mentionedPaths = (line ? filesReadBy(line, digest.start.worktree) : entry.paths ?? [])
    .filter((path) => isInProject(path) || !IGNORED_PATHS.test(path));
  const paths = mentionedPaths.filter(isInProject);
  const isEdit = !!edits && paths.length > 0;
  if (edits) {
    digest.outsideFiles = prependPaths(
      mentionedPaths.filter((path) => !isInProject(path)),
      digest.outsideFiles,
    ).slice(
      0,
      MAX_KEPT.outside,
    );
  } else {
    digest.read = prependPaths(
      mentionedPaths.filter((path) => /\w\.[a-z]\w*$|file$/i.test(path)),
      digest.read,
    );
  }
  if (isEdit) digest.calls[call] = foldEdit(digest, paths, at);
  else if (jobs.length > 0) {
    const check = jobs.findLast(({ check }) => check)?.check;
    const isAdHoc = !check && !jobs.some(({ key }) => /^git (?:commit|push)/.test(key));
    digest.calls[call] = {
      command: clip(command, 600),
      keys: [...new Set(jobs.map(({ key }) => key))].slice(0, 8),
      check,
      isExperiment: (isAdHoc && EXPERIMENT.test(command)) || undefined,
    };
  } else delete digest.calls[call];
  const olderCallIds = Object.keys(digest.calls).slice(0, -MAX_KEPT.calls);
  // Keep old calls whose outcome is unknown, because a background command may end many calls later.
  const awaited = olderCallIds.filter((callId) => digest.calls[callId]?.unknownSince).slice(
    -MAX_KEPT.calls,
  );
  for (const callId of olderCallIds) if (!awaited.includes(callId)) delete digest.calls[callId];
  return isEdit;
}

/**
 * Records that a call's outcome is unknown, and marks earlier failures of the same command as
 * retried.
 */
export function foldUnknown(digest: Digest, { call, at }: EntryOf<"unknown">): void {
  const recentCall = digest.calls[call];
  if (!recentCall) return;
  recentCall.unknownSince = at;
  for (const failure of digest.failures) {
    if (failure.keys.some((key) => recentCall.keys?.includes(key))) failure.isRetried = true;
  }
}

/**
 * Records that a command passed, and drops the failures that the pass resolves or makes irrelevant.
 */
export function foldPass(
  digest: Digest,
  { keys = [], check, unknownSince = Infinity }: RecentCall,
): void {
  if (keys.length === 0) return;
  if (keys.includes("git commit")) digest.uncommitted = [];
  digest.passed = [...digest.passed.filter((key) => !keys.includes(key)), ...keys].slice(
    -MAX_KEPT.passed,
  );
  // In many projects a plain `check` runs no tests, so only names like `verify` or `ci` cover every
  // check.
  const runsEveryCheck = check === "check" &&
    keys.some((key) => /(?:verify|validate|ci|all)$/.test(key));
  digest.failures = digest.failures.filter((failure) => {
    // A command that started before the failure cannot show that the failure is fixed.
    if (failure.at > unknownSince) return true;
    if (failure.check && runsEveryCheck) return false;
    failure.hasSimilarPass ||= !!failure.check && (check === failure.check || check === "check");
    const isExpired = ++failure.passesSince >= PASSES_UNTIL_DROPPED &&
      (!failure.check || failure.hasSimilarPass);
    return !isExpired && !failure.isExperiment && !failure.keys.some((key) => keys.includes(key));
  });
}

/**
 * Records a failed command. For a failed edit, removes the files that the call had added to the
 * digest.
 */
export function foldFailure(digest: Digest, call: string, at: number, error?: string): void {
  const { command, keys = [], check, isExperiment, firstTouched, firstUncommitted } =
    digest.calls[call] ?? {};
  digest.files = digest.files.filter((path) => !firstTouched?.includes(path));
  digest.uncommitted = digest.uncommitted.filter((path) => !firstUncommitted?.includes(path));
  if (!command) return;
  const others = digest.failures.filter((failure) => failure.call !== call);
  digest.failures = [...others, {
    call,
    at,
    command,
    keys,
    check,
    error,
    isExperiment,
    passesSince: 0,
  }]
    .slice(-MAX_KEPT.failures);
}

/**
 * Records a commit. The only failures that stay open are checks with no similar pass since, and a
 * failure of the commit's own shell line, such as in `git commit && git push`.
 */
export function foldCommit(digest: Digest, { call, text }: { call?: string; text: string }): void {
  digest.commits = [...new Set([clip(text, 200), ...digest.commits])].slice(0, MAX_KEPT.commits);
  digest.uncommitted = [];
  digest.failures = digest.failures.filter((failure) =>
    failure.call === call || (failure.check && !failure.hasSimilarPass)
  );
}
