/** A git repository that holds synced commits. It has no work tree, so git never writes a file of ours. */
import { type Deadline, NO_DEADLINE, within } from "../../system/deadline.ts";
import type { Environment } from "../../system/environment.ts";
import { Failure } from "../../system/errors.ts";
import { exists, removeFile, removeTree, walkFiles } from "../../system/files.ts";
import { git, type GitResult, nulSeparated, tryGit } from "../../system/git.ts";
import { decode, encode, joinBytes } from "../../system/text.ts";
import type { Draft } from "../merge/vault.ts";

export const BRANCH = "refs/heads/main";
const DRAFTED = "refs/carryover/drafted";
const NETWORK_PATIENCE = 300_000;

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

/** With nobody to answer, ssh and credential managers must fail and not ask. */
const UNATTENDED = { SSH_ASKPASS: "false", SSH_ASKPASS_REQUIRE: "force", GCM_INTERACTIVE: "never" };

/** How a repository names its objects. Repositories with different hashes cannot sync. */
export type Hash = "sha1" | "sha256";

export interface TreeEntry {
  mode: string;
  blob: string;
  size: number;
}

/** A commit's files, by their paths. */
export type Tree = Map<string, TreeEntry>;

export interface Repository {
  folder: string;
  run(args: string[], input?: string | Uint8Array): Promise<GitResult>;
  /** The output, or undefined if git says no. */
  ask(args: string[]): Promise<string | undefined>;
  /** Runs a command that reaches the other side. */
  reach(args: string[]): Promise<GitResult>;
}

export interface RepositoryOptions {
  hash?: Hash;
  /** Another repository, whose objects and refs this one starts with. It is only read. */
  borrowed?: string;
  unattended?: boolean;
}

/** The repository in `folder`, which need not exist yet. */
export function repositoryAt(
  env: Environment,
  folder: string,
  { hash = "sha1", borrowed, unattended }: RepositoryOptions = {},
): Repository {
  const variables = {
    GIT_DIR: folder,
    GIT_ALLOW_PROTOCOL: "file:git:http:https:ssh",
    // The user's own defaults may be ones that a teammate's git cannot read.
    GIT_DEFAULT_HASH: hash,
    GIT_DEFAULT_REF_FORMAT: "files",
    ...borrowed && { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(`${borrowed}/objects`) },
    ...unattended && UNATTENDED,
  };
  const options = (deadline: Deadline, input?: string | Uint8Array) => (
    { cwd: folder, variables, deadline, input }
  );
  return {
    folder,
    run: (args, input) => git(env, [...SETTINGS, ...args], options(NO_DEADLINE, input)),
    async ask(args): Promise<string | undefined> {
      const result = await tryGit(env, [...SETTINGS, ...args], options(NO_DEADLINE));
      return result?.ok ? result.text : undefined;
    },
    async reach(args): Promise<GitResult> {
      const result = await tryGit(env, [...SETTINGS, ...args], options(within(NETWORK_PATIENCE)));
      if (!result) throw new Failure("REMOTE_UNREACHABLE", `git ${args[0]} did not finish`);
      return result;
    },
  };
}

/** Removes `HEAD` first, so that git never takes a half-removed repository for a whole one. */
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
  // Under our own lock, any lock of git's was left by a killed run.
  for (const path of [...walkFiles(folder, 0), ...walkFiles(`${folder}/refs`)]) {
    if (path.endsWith(".lock")) removeFile(path);
  }
  const repository = repositoryAt(env, folder, options);
  if (await repository.ask(["symbolic-ref", "HEAD"]) !== BRANCH) {
    await repository.run(["init", "--quiet", "--template="]);
    await repository.run(["symbolic-ref", "HEAD", BRANCH]);
  }
  const { borrowed } = options;
  if (borrowed && exists(`${borrowed}/HEAD`)) {
    const format = "--format=update %(refname) %(objectname)";
    const refs = await repository.ask([`--git-dir=${borrowed}`, "for-each-ref", format]);
    if (refs) await repository.run(["update-ref", "--stdin"], `${refs}\n`);
  }
  return repository;
}

/** The commit of each ref. */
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

/** The owners' folders in a commit. A folder's `blob` changes with any file below it. */
export function readFolders(repository: Repository, commit: string | undefined): Promise<Tree> {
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
  for (let at = 0; at < bytes.length;) {
    const start = bytes.indexOf(0x0a, at) + 1;
    const [blob = "", , size] = decode(bytes.subarray(at, start - 1)).split(" ");
    if (size === undefined) throw new Failure("FAILED", `Cannot read blob ${blob}`);
    contents.set(blob, bytes.subarray(start, start + Number(size)));
    at = start + Number(size) + 1;
  }
  return contents;
}

/** What a commit's message says. A commit of an earlier release, or made by hand, says neither. */
export interface CommitFacts {
  /** A random name that stays with one remote or bundle, and tells it from another at the same path. */
  destination?: string;
  /** Set when no ancestor holds text that has since been purged or redacted. */
  isClean: boolean;
}

const CLEAN = "History: holds no erased text";

export async function readFacts(repository: Repository, commit: string): Promise<CommitFacts> {
  const { text } = await repository.run(["cat-file", "commit", commit]);
  return {
    destination: /^Destination: ([0-9a-f]{16})$/m.exec(text)?.[1],
    isClean: text.split("\n").includes(CLEAN),
  };
}

export interface CommitOptions extends Required<CommitFacts> {
  /** The commit whose files it starts from. */
  base?: string;
  /** Without this, `base` is not its parent, and it starts a new history. */
  keepsHistory: boolean;
  at: number;
}

/** Commits the files of `base` with these changes, and gives the commit. */
export async function writeCommit(
  repository: Repository,
  changes: Draft,
  { base, keepsHistory, at, destination, isClean }: CommitOptions,
): Promise<string> {
  const data = (bytes: Uint8Array): Uint8Array[] => [encode(`data ${bytes.length}\n`), bytes];
  const start = !base
    ? ""
    : keepsHistory
    ? `from ${base}\n`
    : `M 040000 ${(await repository.run(["rev-parse", `${base}^{tree}`])).text} ""\n`;
  const stream = [
    encode(`reset ${DRAFTED}\ncommit ${DRAFTED}\n`),
    encode(`committer carryover <carryover@localhost> ${Math.floor(at / 1000)} +0000\n`),
    ...data(encode(`Sync memory\n\nDestination: ${destination}\n${isClean ? `${CLEAN}\n` : ""}`)),
    encode(start),
    ...[...changes].flatMap(([path, bytes]) =>
      bytes ? [encode(`M 100644 inline ${path}\n`), ...data(bytes)] : [encode(`D ${path}\n`)]
    ),
    encode("\ndone\n"),
  ];
  await repository.run(["fast-import", "--quiet", "--force", "--done"], joinBytes(stream));
  return (await repository.run(["rev-parse", DRAFTED])).text;
}
