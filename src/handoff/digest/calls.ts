/** Folding tool calls and their results: the files, the commits, and the failures that are open. */
import type { CommandLine } from "../../text/commands/commands.ts";
import { isWithin } from "../../system/environment.ts";
import { clip } from "../../system/text.ts";
import type { EntryOf } from "../../vault/sessions/session.ts";
import type { Digest, RecentCall } from "./digest.ts";

const MOST = { files: 40, outside: 10, commits: 8, calls: 24, failures: 6, passed: 40 };
/** A failed command that is no check has been left behind once this many others have passed. */
const LEFT_BEHIND = 10;
const TRIAL =
  /\$\?|\|\| *true\b|\/tmp\/|<<|\b(?:python3?|node|ruby) (?:-\w+ )*-[ce] |\bfor \w+ in /;
/** The programs that print a file, and those that are given a pattern or a script first. */
const PRINTS = /^(?:cat|bat|nl|head|tail|less|get-content)$/i;
const SEARCHES = /^(?:sed|awk|grep|rg|jq)$/;

/** Outside the project: temporary files, libraries, and what hosts keep in the home folder. */
const SCRATCH =
  /^(?:\/private)?\/(?:tmp|var|dev|usr|etc)\/|\/(?:node_modules|Temp|\.(?!\w*worktrees)\w[^/]*)\/(?!worktrees\/)/;

export type ReadLine = (command: string) => CommandLine;

const isInProject = (path: string): boolean => !/^(?:[/~]|\.\.\/|[A-Za-z]:\/)/.test(path);
const latestFirst = (paths: string[], earlier: string[]): string[] =>
  [...new Set([...paths.toReversed(), ...earlier])].slice(0, MOST.files);

/** The files that a shell line looks at. Some agents have no other way to read one. */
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

/** Says whether the call edits a file of the project. */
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
  // A command in the background may end many calls later.
  const awaited = older.filter((old) => digest.calls[old]?.unknownSince).slice(-MOST.calls);
  for (const old of older) if (!awaited.includes(old)) delete digest.calls[old];
  return isEdit;
}

export function foldUnknown(digest: Digest, { call, at }: EntryOf<"unknown">): void {
  const known = digest.calls[call];
  if (!known) return;
  known.unknownSince = at;
  for (const failure of digest.failures) {
    if (failure.keys.some((key) => known.keys?.includes(key))) failure.isRetried = true;
  }
}

export function foldPass(
  digest: Digest,
  { keys = [], check, unknownSince = Infinity }: RecentCall,
): void {
  if (keys.length === 0) return;
  if (keys.includes("git commit")) digest.uncommitted = [];
  digest.passed = [...digest.passed.filter((key) => !keys.includes(key)), ...keys].slice(
    -MOST.passed,
  );
  // In many projects a plain `check` runs no tests.
  const runsEveryCheck = check === "check" &&
    keys.some((key) => /(?:verify|validate|ci|all)$/.test(key));
  digest.failures = digest.failures.filter((failure) => {
    // A command that was started before the failure cannot show that the failure is mended.
    if (failure.at > unknownSince) return true;
    if (failure.check && runsEveryCheck) return false;
    failure.isOutrun ||= !!failure.check && (check === failure.check || check === "check");
    const isLeftBehind = ++failure.since >= LEFT_BEHIND && (!failure.check || failure.isOutrun);
    return !isLeftBehind && !failure.isTrial && !failure.keys.some((key) => keys.includes(key));
  });
}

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

/** A commit leaves open only the checks that failed, and a failure of its own line, such as a push's. */
export function foldCommit(digest: Digest, { call, text }: { call?: string; text: string }): void {
  digest.commits = [...new Set([clip(text, 200), ...digest.commits])].slice(0, MOST.commits);
  digest.uncommitted = [];
  digest.failures = digest.failures.filter((failure) =>
    failure.call === call || (failure.check && !failure.isOutrun)
  );
}
