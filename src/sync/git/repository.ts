/**
 * Runs git in a local repository of synced commits. It has no work tree, so git never writes vault
 * files.
 */
import { type Deadline, deadlineIn, NO_DEADLINE } from "../../system/deadline.ts";
import type { Environment } from "../../system/environment.ts";
import { Failure } from "../../system/errors.ts";
import { exists, removeFile, removeTree, walkFiles } from "../../system/files.ts";
import { git, type GitResult, nulSeparated, tryGit } from "../../system/git.ts";
import { decode, encode, joinBytes } from "../../system/text.ts";
import type { PendingWrites } from "../merge/vault.ts";

export const BRANCH = "refs/heads/main";
/** The temporary ref that `writeCommit` commits to. */
const NEW_COMMIT_REF = "refs/carryover/drafted";
const NETWORK_TIMEOUT_MS = 300_000;

/** The user's credentials and proxies still apply; their hooks, signing and filters do not. */
const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.attributesFile=/dev/null",
  "core.ignoreCase=false",
  "commit.gpgSign=false",
  "push.gpgSign=false",
  "log.showSignature=false",
  "gc.auto=0",
  "maintenance.auto=false",
].flatMap((setting) => ["-c", setting]);

/** Makes ssh and credential managers fail instead of prompting, when nobody is there to answer. */
const NO_PROMPT_VARIABLES = {
  SSH_ASKPASS: "false",
  SSH_ASKPASS_REQUIRE: "force",
  GCM_INTERACTIVE: "never",
};

/** A repository's object format. Repositories with different formats cannot sync. */
export type HashAlgorithm = "sha1" | "sha256";

export interface TreeEntry {
  mode: string;
  blob: string;
  size: number;
}

/** A commit's files, by their paths. */
export type Tree = Map<string, TreeEntry>;

export interface Repository {
  folder: string;
  /** Runs a local git command, and throws if it fails. */
  run(args: string[], input?: string | Uint8Array): Promise<GitResult>;
  /** Runs a local git command and returns its output, or undefined if it fails. */
  tryRun(args: string[]): Promise<string | undefined>;
  /** Runs a git command that contacts the peer. Throws only if the command does not finish. */
  runWithPeer(args: string[]): Promise<GitResult>;
}

export interface RepositoryOptions {
  hash?: HashAlgorithm;
  /**
   * The folder of another repository, whose objects and refs are used read-only as a starting
   * point.
   */
  alternate?: string;
  unattended?: boolean;
}

/** The repository in `folder`, which need not exist yet. */
export function repositoryAt(
  env: Environment,
  folder: string,
  { hash = "sha1", alternate, unattended }: RepositoryOptions = {},
): Repository {
  const variables = {
    GIT_DIR: folder,
    GIT_ALLOW_PROTOCOL: "file:git:http:https:ssh",
    // The user's own defaults may be ones that a teammate's git cannot read.
    GIT_DEFAULT_HASH: hash,
    GIT_DEFAULT_REF_FORMAT: "files",
    ...alternate && { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(`${alternate}/objects`) },
    ...unattended && NO_PROMPT_VARIABLES,
  };
  const options = (deadline: Deadline, input?: string | Uint8Array) => (
    { cwd: folder, variables, deadline, input }
  );
  return {
    folder,
    run: (args, input) => git(env, [...SETTINGS, ...args], options(NO_DEADLINE, input)),
    async tryRun(args): Promise<string | undefined> {
      const result = await tryGit(env, [...SETTINGS, ...args], options(NO_DEADLINE));
      return result?.ok ? result.text : undefined;
    },
    async runWithPeer(args): Promise<GitResult> {
      const result = await tryGit(
        env,
        [...SETTINGS, ...args],
        options(deadlineIn(NETWORK_TIMEOUT_MS)),
      );
      if (!result) throw new Failure("REMOTE_UNREACHABLE", `git ${args[0]} did not finish`);
      return result;
    },
  };
}

/** Deletes a repository, `HEAD` first, so that git never mistakes a half-deleted one for valid. */
export function removeRepository(folder: string): void {
  removeFile(`${folder}/HEAD`);
  removeTree(folder);
}

/** Opens or creates the repository in `folder`. The caller holds the sync lock. */
export async function openRepository(
  env: Environment,
  folder: string,
  options: RepositoryOptions,
): Promise<Repository> {
  if (!exists(`${folder}/HEAD`)) removeTree(folder);
  Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  // The caller holds the sync lock, so any git lock file here was left by a killed run.
  for (const path of [...walkFiles(folder, 0), ...walkFiles(`${folder}/refs`)]) {
    if (path.endsWith(".lock")) removeFile(path);
  }
  const repository = repositoryAt(env, folder, options);
  if (await repository.tryRun(["symbolic-ref", "HEAD"]) !== BRANCH) {
    await repository.run(["init", "--quiet", "--template="]);
    await repository.run(["symbolic-ref", "HEAD", BRANCH]);
  }
  const { alternate } = options;
  if (alternate && exists(`${alternate}/HEAD`)) {
    const format = "--format=update %(refname) %(objectname)";
    const refs = await repository.tryRun([`--git-dir=${alternate}`, "for-each-ref", format]);
    if (refs) await repository.run(["update-ref", "--stdin"], `${refs}\n`);
  }
  return repository;
}

/** Returns the commit of each ref, by ref name. */
export async function readRefs(repository: Repository): Promise<Record<string, string>> {
  const { text } = await repository.run(["for-each-ref", "--format=%(refname) %(objectname)"]);
  return Object.fromEntries(text.split("\n").map((line) => line.split(" ")));
}

async function listTree(repository: Repository, args: string[]): Promise<Tree> {
  const lines = nulSeparated(await repository.run(["ls-tree", "-lz", "--full-tree", ...args]));
  return new Map(lines.map((line) => {
    const tab = line.indexOf("\t");
    const [mode = "", , blob = "", size] = line.slice(0, tab).split(/ +/);
    return [line.slice(tab + 1), { mode, blob, size: Number(size) }];
  }));
}

export function readTree(repository: Repository, commit: string | undefined): Promise<Tree> {
  return commit ? listTree(repository, ["-r", commit]) : Promise.resolve(new Map());
}

/**
 * Lists the owners' folders in a commit. Each `blob` is a tree hash, which changes with any file
 * below.
 */
export function readOwnerFolders(
  repository: Repository,
  commit: string | undefined,
): Promise<Tree> {
  return commit ? listTree(repository, [commit, "global", "projects/"]) : readTree(repository, "");
}

/** The bytes of each blob. */
export async function readBlobs(
  repository: Repository,
  blobs: string[],
): Promise<Map<string, Uint8Array>> {
  const contents = new Map<string, Uint8Array>();
  if (blobs.length === 0) return contents;
  const { bytes } = await repository.run(["cat-file", "--batch"], `${blobs.join("\n")}\n`);
  for (let offset = 0; offset < bytes.length;) {
    const start = bytes.indexOf(0x0a, offset) + 1;
    const [blob = "", , size] = decode(bytes.subarray(offset, start - 1)).split(" ");
    if (size === undefined) throw new Failure("FAILED", `Cannot read blob ${blob}`);
    contents.set(blob, bytes.subarray(start, start + Number(size)));
    offset = start + Number(size) + 1;
  }
  return contents;
}

/** The metadata in a sync commit's message. Commits by earlier releases or by hand have none. */
export interface CommitMetadata {
  /** A random id of one remote or bundle, which distinguishes it from another at the same path. */
  destination?: string;
  /** Set when no ancestor holds text that has since been purged or redacted. */
  isClean: boolean;
}

const CLEAN_HISTORY_LINE = "History: holds no erased text";

export async function readCommitMetadata(
  repository: Repository,
  commit: string,
): Promise<CommitMetadata> {
  const { text } = await repository.run(["cat-file", "commit", commit]);
  return {
    destination: /^Destination: ([0-9a-f]{16})$/m.exec(text)?.[1],
    isClean: text.split("\n").includes(CLEAN_HISTORY_LINE),
  };
}

export interface CommitOptions extends Required<CommitMetadata> {
  /** The commit whose files it starts from. */
  base?: string;
  /** Whether `base` becomes the parent. If false, the commit starts a new history. */
  keepsHistory: boolean;
  at: number;
}

/** Commits the files of `base` with these changes, and returns the new commit's hash. */
export async function writeCommit(
  repository: Repository,
  changes: PendingWrites,
  { base, keepsHistory, at, destination, isClean }: CommitOptions,
): Promise<string> {
  const data = (bytes: Uint8Array): Uint8Array[] => [encode(`data ${bytes.length}\n`), bytes];
  const start = !base
    ? ""
    : keepsHistory
    ? `from ${base}\n`
    : `M 040000 ${(await repository.run(["rev-parse", `${base}^{tree}`])).text} ""\n`;
  const stream = [
    encode(`reset ${NEW_COMMIT_REF}\ncommit ${NEW_COMMIT_REF}\n`),
    encode(`committer carryover <carryover@localhost> ${Math.floor(at / 1000)} +0000\n`),
    ...data(
      encode(
        `Sync memory\n\nDestination: ${destination}\n${isClean ? `${CLEAN_HISTORY_LINE}\n` : ""}`,
      ),
    ),
    encode(start),
    ...[...changes].flatMap(([path, bytes]) =>
      bytes ? [encode(`M 100644 inline ${path}\n`), ...data(bytes)] : [encode(`D ${path}\n`)]
    ),
    encode("\ndone\n"),
  ];
  await repository.run(["fast-import", "--quiet", "--force", "--done"], joinBytes(stream));
  return (await repository.run(["rev-parse", NEW_COMMIT_REF])).text;
}
