/**
 * Folds tool calls and their results into a digest: files touched, commits, and unresolved
 * failures.
 */
import type { CommandLine } from "../../text/commands/commands.ts";
import { isWithin } from "../../system/environment.ts";
import { clip } from "../../system/text.ts";
import type { EntryOf } from "../../vault/sessions/session.ts";
import type { Digest, RecentCall } from "./digest.ts";

const MOST = { files: 40, outside: 10, commits: 8, calls: 24, failures: 6, passed: 40 };
/**
 * After this many other commands have passed, a failure is dropped. A failed check is dropped only
 * if a similar check has passed too.
 */
const LEFT_BEHIND = 10;
/**
 * Signs of an experiment that may be meant to fail: `$?`, `|| true`, `/tmp/`, a heredoc, `python
 * -c`, a loop.
 */
const TRIAL =
  /\$\?|\|\| *true\b|\/tmp\/|<<|\b(?:python3?|node|ruby) (?:-\w+ )*-[ce] |\bfor \w+ in /;
/** Programs whose operands are all files to print. */
const PRINTS = /^(?:cat|bat|nl|head|tail|less|get-content)$/i;
/** Programs whose first operand is a pattern or a script, followed by files. */
const SEARCHES = /^(?:sed|awk|grep|rg|jq)$/;

/**
 * Paths outside the project that are not worth listing: temporary and system files, libraries, and
 * dot folders such as the hosts' own (except worktrees inside them).
 */
const SCRATCH =
  /^(?:\/private)?\/(?:tmp|var|dev|usr|etc)\/|\/(?:node_modules|Temp|\.(?!\w*worktrees)\w[^/]*)\/(?!worktrees\/)/;

export type ReadLine = (command: string) => CommandLine;

const isInProject = (path: string): boolean => !/^(?:[/~]|\.\.\/|[A-Za-z]:\/)/.test(path);
const latestFirst = (paths: string[], earlier: string[]): string[] =>
  [...new Set([...paths.toReversed(), ...earlier])].slice(0, MOST.files);

/** Returns the files that a shell line reads. Some agents can read files only through the shell. */
function filesReadBy({ steps }: CommandLine, top: string | undefined): string[] {
  return steps.flatMap(({ words: [program = "", ...rest] }) => {
    const operands = rest.filter((word) => !word.startsWith("-"));
    return PRINTS.test(program) ? operands : SEARCHES.test(program) ? operands.slice(1) : [];
  }).filter((word) => /^[^\s*?$|\\!{]{1,200}$/.test(word))
    .map((path) =>
      top && isWithin(path, top) ? path.slice(top.length + 1) : path.replace(/^\.\//, "")
    );
}

function foldEdit(digest: Digest, paths: string[], at: number): RecentCall {
  const firstTouched = paths.filter((path) => !digest.files.includes(path));
  const firstUncommitted = paths.filter((path) => !digest.uncommitted.includes(path));
  digest.files = latestFirst(paths, digest.files);
  digest.uncommitted = latestFirst(paths, digest.uncommitted);
  digest.editedAt = at;
  return { firstTouched, firstUncommitted };
}

/** Folds in a tool call, and returns whether the call edits a file in the project. */
export function foldCall(digest: Digest, entry: EntryOf<"tool">, readLine?: ReadLine): boolean {
  const { call, command = "", edits, at } = entry;
  const line = command ? readLine?.(command) : undefined;
  const jobs = line?.jobs ?? [];
  const named = (line ? filesReadBy(line, digest.start.worktree) : entry.paths ?? [])
    .filter((path) => isInProject(path) || !SCRATCH.test(path));
  const paths = named.filter(isInProject);
  const isEdit = !!edits && paths.length > 0;
  if (edits) {
    digest.outside = latestFirst(named.filter((path) => !isInProject(path)), digest.outside).slice(
      0,
      MOST.outside,
    );
  } else {
    digest.read = latestFirst(
      named.filter((path) => /\w\.[a-z]\w*$|file$/i.test(path)),
      digest.read,
    );
  }
  if (isEdit) digest.calls[call] = foldEdit(digest, paths, at);
  else if (jobs.length > 0) {
    const check = jobs.findLast(({ check }) => check)?.check;
    const isOwn = !check && !jobs.some(({ key }) => /^git (?:commit|push)/.test(key));
    digest.calls[call] = {
      command: clip(command, 600),
      keys: [...new Set(jobs.map(({ key }) => key))].slice(0, 8),
      check,
      isTrial: (isOwn && TRIAL.test(command)) || undefined,
    };
  } else delete digest.calls[call];
  const older = Object.keys(digest.calls).slice(0, -MOST.calls);
  // Keep old calls whose outcome is unknown, because a background command may end many calls later.
  const awaited = older.filter((old) => digest.calls[old]?.unknownSince).slice(-MOST.calls);
  for (const old of older) if (!awaited.includes(old)) delete digest.calls[old];
  return isEdit;
}

/**
 * Records that a call's outcome is unknown, and marks earlier failures of the same command as
 * retried.
 */
export function foldUnknown(digest: Digest, { call, at }: EntryOf<"unknown">): void {
  const known = digest.calls[call];
  if (!known) return;
  known.unknownSince = at;
  for (const failure of digest.failures) {
    if (failure.keys.some((key) => known.keys?.includes(key))) failure.isRetried = true;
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
    -MOST.passed,
  );
  // In many projects a plain `check` runs no tests, so only names like `verify` or `ci` cover every
  // check.
  const runsEveryCheck = check === "check" &&
    keys.some((key) => /(?:verify|validate|ci|all)$/.test(key));
  digest.failures = digest.failures.filter((failure) => {
    // A command that started before the failure cannot show that the failure is fixed.
    if (failure.at > unknownSince) return true;
    if (failure.check && runsEveryCheck) return false;
    failure.isOutrun ||= !!failure.check && (check === failure.check || check === "check");
    const isLeftBehind = ++failure.since >= LEFT_BEHIND && (!failure.check || failure.isOutrun);
    return !isLeftBehind && !failure.isTrial && !failure.keys.some((key) => keys.includes(key));
  });
}

/**
 * Records a failed command. For a failed edit, removes the files that the call had added to the
 * digest.
 */
export function foldFailure(digest: Digest, call: string, at: number, error?: string): void {
  const { command, keys = [], check, isTrial, firstTouched, firstUncommitted } =
    digest.calls[call] ?? {};
  digest.files = digest.files.filter((path) => !firstTouched?.includes(path));
  digest.uncommitted = digest.uncommitted.filter((path) => !firstUncommitted?.includes(path));
  if (!command) return;
  const others = digest.failures.filter((failure) => failure.call !== call);
  digest.failures = [...others, { call, at, command, keys, check, error, isTrial, since: 0 }]
    .slice(-MOST.failures);
}

/**
 * Records a commit. The only failures that stay open are checks with no similar pass since, and a
 * failure of the commit's own shell line, such as in `git commit && git push`.
 */
export function foldCommit(digest: Digest, { call, text }: { call?: string; text: string }): void {
  digest.commits = [...new Set([clip(text, 200), ...digest.commits])].slice(0, MOST.commits);
  digest.uncommitted = [];
  digest.failures = digest.failures.filter((failure) =>
    failure.call === call || (failure.check && !failure.isOutrun)
  );
}
