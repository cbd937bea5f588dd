/** A git remote as the other side of a sync. */
import { isAbsolute, normalize } from "pathe";
import { deadlineIn, raceDeadline } from "../../system/deadline.ts";
import { Failure } from "../../system/errors.ts";
import { modifiedAt, realPath, removeFile, statOf } from "../../system/files.ts";
import { MINUTE } from "../../system/time.ts";
import { type GitPeer, type PushResult, withoutPassword } from "./peers.ts";
import { BRANCH, type Repository } from "./repository.ts";
import { remoteKey } from "./sync_remotes.ts";

const FETCHED_REF = "refs/carryover/incoming";
/** Git holds a branch's lock for milliseconds, so a lock this old was left by a killed process. */
const STALE_LOCK_MS = MINUTE;
const LOCK_RETRIES = { max: 3, pauseMs: 400 };

const unreachable = (message: string): Failure =>
  new Failure("REMOTE_UNREACHABLE", withoutPassword(message));

/**
 * Returns the tip of the remote's `main`. Throws on any other branch or tag, since the remote is
 * then used for something else.
 */
async function readTip(repository: Repository, url: string): Promise<string | undefined> {
  const result = await repository.runWithPeer([
    "ls-remote",
    "--heads",
    "--tags",
    "--refs",
    "--",
    url,
  ]);
  if (!result.ok) throw unreachable(`Cannot read "${url}": ${result.error}`);
  const refs = result.text.split("\n").filter(Boolean).map((line) => line.split("\t"));
  const [, foreignRef] = refs.find(([, name]) => name !== BRANCH) ?? [];
  if (!foreignRef) return refs[0]?.[0];
  const description = foreignRef.replace("refs/heads/", "the branch ").replace(
    "refs/tags/",
    "the tag ",
  );
  throw new Failure(
    "REFUSED",
    `Refused "${withoutPassword(url)}": it has ${description}, which is not carryover's. ` +
      "Memory needs a repository of its own, with no branch but main. Nothing was sent",
  );
}

async function fetchTip(repository: Repository, url: string): Promise<string | undefined> {
  const tip = await readTip(repository, url);
  if (!tip || tip === await repository.tryRun(["rev-parse", "--verify", "--quiet", BRANCH])) {
    return tip;
  }
  const flags = ["--quiet", "--no-tags", "--no-recurse-submodules"];
  const result = await repository.runWithPeer([
    "fetch",
    ...flags,
    "--",
    url,
    `+${BRANCH}:${FETCHED_REF}`,
  ]);
  if (!result.ok) throw unreachable(`Cannot read "${url}": ${result.error}`);
  return (await repository.run(["rev-parse", FETCHED_REF])).text;
}

/** Removes the lock that a killed push left, if the remote is a folder here and the lock is old. */
function removeStaleLock(url: string): void {
  const folder = url.replace(/^file:\/\//, "");
  if (!isAbsolute(folder)) return;
  for (const name of [BRANCH, "HEAD"]) {
    const lock = `${realPath(folder)}/${name}.lock`;
    const info = statOf(lock);
    if (info && Date.now() - modifiedAt(info) > STALE_LOCK_MS) removeFile(lock);
  }
}

async function push(
  repository: Repository,
  url: string,
  commit: string,
  { fetched, replacesHistory }: Parameters<GitPeer["send"]>[2],
): Promise<PushResult> {
  // The lease keeps a rewrite from overwriting what a teammate has pushed since the fetch.
  const force = replacesHistory ? [`--force-with-lease=${BRANCH}:${fetched}`] : [];
  const flags = ["--quiet", "--no-verify", "--no-follow-tags", ...force];
  for (let retries = 0;; retries++) {
    const { ok, error } = await repository.runWithPeer([
      "push",
      ...flags,
      "--",
      url,
      `${commit}:${BRANCH}`,
    ]);
    if (ok) return "sent";
    if (await readTip(repository, url) !== fetched) return "moved";
    const lock = /Unable to create '(.+\.lock)': File exists/.exec(error)?.[1];
    if (!lock && replacesHistory && error.includes("rejected")) {
      return { refused: /rejected\].*\((.+)\)/.exec(error)?.[1] ?? error };
    }
    if (!lock) throw unreachable(`Cannot push to "${url}": ${error}`);
    if (retries === LOCK_RETRIES.max) {
      throw unreachable(
        `Cannot push to "${url}": it is locked, probably by a push that was killed. ` +
          `If nobody is pushing, delete "${normalize(lock)}" there`,
      );
    }
    removeStaleLock(url);
    await raceDeadline(new Promise(() => {}), deadlineIn(LOCK_RETRIES.pauseMs));
  }
}

export function remotePeer(url: string): GitPeer {
  return {
    name: withoutPassword(url),
    key: remoteKey(url),
    isRemote: true,
    hashes: ["sha1", "sha256"],
    fetch: (repository) => fetchTip(repository, url),
    send: (repository, commit, options) => push(repository, url, commit, options),
  };
}
