/** Asks git about commits, a file's history and a line's origin. Every query only reads. */
import { EMPTY_VARIABLE, filterDisablingFlags } from "../handoff/git/work_tree.ts";
import type { Context } from "../home/context.ts";
import type { Checkout, CheckoutGitOptions } from "../projects/checkout.ts";
import { gitOptionsFor } from "../projects/git_options.ts";
import { deadlineIn } from "../system/deadline.ts";
import { Failure } from "../system/errors.ts";
import { exists } from "../system/files.ts";
import { gitFailure, type GitResult, nulSeparated, tryGit } from "../system/git.ts";
import { isoTime } from "../system/time.ts";
import { toNfc } from "../text/globs.ts";
import { type GitCommit, LOOK_BACK_MS } from "./evidence.ts";

const GIT_TIMEOUT_MS = 20_000;
const MAX_ANCESTORS = 3000;
const MAX_RECENT_COMMITS = 10_000;
/** How many of a commit's files are compared with its ancestors' files. */
const MAX_COMPARED_FILES = 100;
const IGNORED_REVISIONS_FILE = ".git-blame-ignore-revs";

const LOG_FIELDS = ["%x01%H", "%P", "%an", "%ae", "%at", "%ct", "%s", "%b"];
const LOG_ARGS = [
  ..."--literal-pathspecs -c log.follow=false log -z --root --no-show-signature".split(" "),
  "--encoding=UTF-8",
  `--format=${LOG_FIELDS.join("%x00")}`,
];
/** A renamed file is listed under both names, because a session may have edited either. */
const WITH_FILES = ["--name-only", "--no-renames"];

/** Where a line came from. `commit` is absent if the line is not committed. */
export interface LineOrigin {
  commit?: string;
  /** The file's path in that commit. */
  path: string;
  text: string;
}

export interface BranchTip {
  /** The branch's name, without the name of its remote. */
  name: string;
  id: string;
  isRemote: boolean;
  /** Set for the branch that a remote's `HEAD` points to. */
  isDefault: boolean;
}

export interface Repository {
  /** Returns the tips of the local and the remote branches. */
  branchTips(): Promise<BranchTip[]>;
  /** Returns all branches' commits since a time, newest first, with files up to `filesUntil`. */
  recentCommits(since: number, filesUntil: number): Promise<GitCommit[]>;
  /** Returns the commit that a hash, a branch or another revision names. */
  findCommit(revision: string): Promise<GitCommit | undefined>;
  /** Returns the commits that a merge commit brought in, newest first. */
  mergedCommits(merge: GitCommit, maxCount: number): Promise<GitCommit[]>;
  /** Returns the recent ancestors of a commit, for `Ancestry`. */
  ancestorsOf(commit: GitCommit): Promise<GitCommit[]>;
  /** Returns a file's commits, newest first. `files` has only the file's name in that commit. */
  fileHistory(path: string, maxCount: number): Promise<GitCommit[]>;
  /** Returns undefined if git does not track the file. */
  blame(path: string, line: number): Promise<LineOrigin | undefined>;
  /** Whether a shallow clone lacks the commit's parents, so that its changes are unknown. */
  isShallowBoundary(commit: GitCommit): Promise<boolean>;
  /** The name and email address under which the user commits here, in lower case. */
  userIdentity(): Promise<string[]>;
}

function parseLog({ text }: GitResult): GitCommit[] {
  // deno-lint-ignore no-control-regex
  return text.split(/(?:^|\0)\x01(?=[0-9a-f]{40,64}\0)/).slice(1).map((record) => {
    const [id = "", parents = "", author = "", email = "", ...rest] = record.split("\0");
    const [authored, committed, subject = "", body = "", ...files] = rest;
    return {
      id,
      parents: parents.split(" ").filter(Boolean),
      author,
      email,
      authoredAt: Number(authored) * 1000,
      committedAt: Number(committed) * 1000,
      subject,
      body,
      files: files.map((path) => toNfc(path.replace(/^\n/, ""))).filter(Boolean),
    };
  });
}

/** Reverses git's C-style quoting of a path with unusual characters. */
function unquotePath(path: string): string {
  return path.startsWith('"') ? JSON.parse(path.replace(/\\[^\\"tnr]/g, "?")) : path;
}

export function openRepository({ env, deadline }: Context, checkout: Checkout): Repository {
  const { top, commonDir = top } = checkout;
  let options: Promise<CheckoutGitOptions> | undefined;
  const attemptGit = async (args: string[]): Promise<GitResult> => {
    const { cwd, variables, problem } =
      await (options ??= gitOptionsFor(env, checkout, deadlineIn(GIT_TIMEOUT_MS, deadline)));
    if (problem) throw new Failure("FAILED", `Cannot read the history of "${top}": ${problem}`);
    const result = await tryGit(env, args, {
      cwd,
      deadline: deadlineIn(GIT_TIMEOUT_MS, deadline),
      variables: { ...variables, [EMPTY_VARIABLE]: "" },
    });
    if (!result) throw gitFailure(top, result);
    return result;
  };
  const runGit = async (args: string[]): Promise<GitResult> => {
    const result = await attemptGit(args);
    if (!result.ok) throw gitFailure(top, result);
    return result;
  };
  const log = async (...args: string[]): Promise<GitCommit[]> =>
    parseLog(await runGit([...LOG_ARGS, ...args]));
  /**
   * Returns the full id of a commit. Git's status is 1 for an unknown name, and 128 for an error.
   */
  const resolve = async (revision: string): Promise<string | undefined> => {
    if (/^[-^]|\.\.|\0/.test(revision)) return undefined;
    const result = await attemptGit(["rev-parse", "--verify", "-q", `${revision}^{commit}`]);
    if (!result.ok && result.code !== 1) throw gitFailure(top, result);
    return result.ok ? result.text : undefined;
  };
  return {
    async branchTips() {
      const format = "--format=%(objectname) %(refname) %(symref)";
      const { text } = await runGit(["for-each-ref", format, "refs/heads", "refs/remotes"]);
      return text.split("\n").filter(Boolean).map((line) => {
        const [id = "", ref = "", target] = line.split(" ");
        const name = (target || ref).replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "");
        return { name, id, isRemote: ref.startsWith("refs/remotes/"), isDefault: !!target };
      });
    },
    async recentCommits(since, filesUntil) {
      const range = [
        `--since=${isoTime(Math.max(0, since))}`,
        `-${MAX_RECENT_COMMITS}`,
        ..."--ignore-missing HEAD --branches --remotes --".split(" "),
      ];
      const [all, withFiles] = await Promise.all([
        log(...range),
        log(...WITH_FILES, `--until=${isoTime(filesUntil)}`, ...range),
      ]);
      return [...new Map([...all, ...withFiles].map((commit) => [commit.id, commit])).values()];
    },
    async findCommit(revision) {
      const id = await resolve(revision);
      return id ? (await log(...WITH_FILES, "-1", id, "--"))[0] : undefined;
    },
    mergedCommits: ({ id, parents }, maxCount) =>
      log(...WITH_FILES, "--no-merges", `-${maxCount}`, id, `^${parents[0]}`, "--"),
    async ancestorsOf({ parents, authoredAt, files }) {
      if (parents.length === 0) return [];
      const range = [
        `--since=${isoTime(Math.max(0, authoredAt - LOOK_BACK_MS))}`,
        `-${MAX_ANCESTORS}`,
        ...parents,
        "--",
      ];
      const compared = files.slice(0, MAX_COMPARED_FILES);
      const [recent, sharingFiles] = await Promise.all([
        log(...range),
        compared.length > 0 ? log(...WITH_FILES, ...range, ...compared) : [],
      ]);
      return [
        ...new Map([...recent, ...sharingFiles].map((commit) => [commit.id, commit])).values(),
      ];
    },
    fileHistory: async (path, maxCount) =>
      await resolve("HEAD")
        ? await log("--follow", "--name-only", "--no-merges", `-${maxCount}`, "HEAD", "--", path)
        : [],
    async blame(path, line) {
      if (!await resolve("HEAD")) return undefined;
      const result = await attemptGit([
        ...await filterDisablingFlags(
          async (_, args) => nulSeparated(await attemptGit(args)),
          top,
          commonDir,
        ),
        // Changes of whitespace, and lines that moved within or between files, are not the origin.
        ..."-c core.quotePath=false blame --porcelain --no-textconv -w -M -C".split(" "),
        ...exists(`${top}/${IGNORED_REVISIONS_FILE}`)
          ? ["--ignore-revs-file", IGNORED_REVISIONS_FILE]
          : [],
        `-L${line},${line}`,
        "--",
        path,
      ]);
      const [, lineCount] = /has only (\d+) lines?$/m.exec(result.error) ?? [];
      if (lineCount) {
        throw new Failure("USAGE", `${path} has no line ${line}: it ends at ${lineCount}`);
      }
      if (/no such path/.test(result.error)) return undefined;
      if (!result.ok) throw gitFailure(top, result);
      const [, id = "", origin = path, text = ""] =
        /^(\w+) [^]*?\nfilename (.+)\n\t(.*)/.exec(result.text) ?? [];
      return { commit: /^0+$/.test(id) ? undefined : id, path: toNfc(unquotePath(origin)), text };
    },
    isShallowBoundary: async ({ id, parents }) =>
      parents.length === 0 &&
      /^tree \w+\nparent /.test((await runGit(["cat-file", "-p", id])).text),
    async userIdentity() {
      const { text } = await attemptGit(["var", "GIT_AUTHOR_IDENT"]);
      return /^(.*) <(.*)>/.exec(text.toLowerCase())?.slice(1) ?? [];
    },
  };
}
