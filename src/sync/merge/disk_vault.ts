/** Implements the merge's `Vault` interface on this machine's vault folder. */
import { dirname } from "pathe";
import { type DerivedCache, derivedCache } from "../../home/cache/derived.ts";
import { type Context, withNamedLock } from "../../home/context.ts";
import { ownerPath } from "../../home/layout.ts";
import { statePath } from "../../home/state.ts";
import { projectIds } from "../../projects/projects.ts";
import { attempt } from "../../system/errors.ts";
import {
  listFolder,
  readBytes,
  realPath,
  removeFile,
  settledStamp,
  statOf,
  TEMPORARY_SUFFIX,
  unlessMissing,
  writeAtomic,
} from "../../system/files.ts";
import { LIMITS } from "../../system/limits.ts";
import { appendLines } from "../../system/lines.ts";
import { DAY } from "../../system/time.ts";
import { withLogLock } from "../../vault/event_log.ts";
import { eraseDerived, markSyncRepositoriesOutdated } from "../../vault/purge.ts";
import {
  eraseVersions,
  historyKeys,
  historyTexts,
  listVersions,
  moveHistory,
  rewriteHistory,
  saveVersion,
} from "../../vault/records/history.ts";
import { SCRATCH_LIFETIME_MS } from "../../vault/records/record.ts";
import { withRecordsLock } from "../../vault/records/store.ts";
import { logSessionRewritten } from "../../vault/sessions/change_log.ts";
import { dependentSessions, eraseSession } from "../../vault/sessions/erasing.ts";
import { withSessionLock } from "../../vault/sessions/session.ts";
import { classifyPath } from "./files.ts";
import {
  fileRefusal,
  type LeftBehind,
  type MetadataByPath,
  type OwnerFolder,
  SYMLINK_PROBLEM,
  type Vault,
} from "./vault.ts";

/**
 * Errors that affect only one file or folder. Any other error, such as a full disk, ends the merge.
 */
const PER_FILE_ERRORS: [RegExp, string][] = [
  [/permission denied|access is denied|not permitted/i, "permission is denied"],
  [/not a directory|file exists/i, "a file stands in place of its folder"],
  [/name too long|syntax is incorrect/i, "this system cannot hold its name"],
];

/** Runs `work`, and converts the errors in `PER_FILE_ERRORS` into `REFUSED` failures. */
function withFileErrorsRefused<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    // Cut off the path, as in `…: open '/a/b'`, so that a file's name cannot match a pattern.
    const reason = String(error).split(/: \w+ '/)[0] ?? "";
    const problem = PER_FILE_ERRORS.find(([pattern]) => pattern.test(reason))?.[1];
    throw problem ? fileRefusal(problem) : error;
  }
}

function listFilesRecursively(root: string): { paths: string[]; leftBehind: LeftBehind[] } {
  const paths: string[] = [];
  const leftBehind: LeftBehind[] = [];
  const visit = (prefix: string): void => {
    let entries: Deno.DirEntry[] = [];
    try {
      entries = listFolder(`${root}/${prefix}`);
    } catch (error) {
      if (!(error instanceof Deno.errors.PermissionDenied)) throw error;
      leftBehind.push({ path: prefix, problem: "the folder cannot be read: permission is denied" });
    }
    for (const { name, isFile, isDirectory, isSymlink } of entries) {
      if (name.startsWith(".") || name.endsWith(TEMPORARY_SUFFIX)) continue;
      if (isFile) paths.push(prefix + name);
      else if (isSymlink) leftBehind.push({ path: prefix + name, problem: SYMLINK_PROBLEM });
      else if (isDirectory) visit(`${prefix}${name}/`);
    }
  };
  visit("");
  return { paths, leftBehind };
}

function diskFolder(context: Context, owner: string): OwnerFolder {
  const { env } = context;
  const root = ownerPath(env, owner);
  const symlinkFreeFolders = new Set<string>();
  /**
   * Returns a file's absolute path. Refuses a path through a symlink, which could lead out of the
   * vault.
   */
  const checkedPath = (path: string): string => {
    const folder = dirname(`/${path}`).replace(/\/$/, "");
    if (!symlinkFreeFolders.has(folder) && realPath(root + folder) !== realPath(root) + folder) {
      throw fileRefusal(SYMLINK_PROBLEM);
    }
    symlinkFreeFolders.add(folder);
    return `${root}/${path}`;
  };
  const read = (path: string): Uint8Array | undefined => {
    const info = unlessMissing(() => Deno.lstatSync(checkedPath(path)));
    if (!info) return undefined;
    if (!info.isFile) {
      throw fileRefusal(info.isSymlink ? SYMLINK_PROBLEM : "it is not a regular file");
    }
    if (info.size > LIMITS.syncedFile) {
      throw fileRefusal(`it is larger than ${LIMITS.syncedFile} bytes`);
    }
    return readBytes(checkedPath(path));
  };
  const change = (path: string, work: () => unknown): void => {
    withFileErrorsRefused(work);
    const file = classifyPath(owner, path);
    if (file?.type === "session") logSessionRewritten(context, owner, file.id);
  };
  const metadataCache = (): DerivedCache<MetadataByPath> =>
    derivedCache(statePath(env, "syncFileVersions", owner));
  return {
    list: () => listFilesRecursively(root),
    stamp: (path) => settledStamp(statOf(`${root}/${path}`)),
    read: (path) => new Promise((resolve) => resolve(withFileErrorsRefused(() => read(path)))),
    write: (path, bytes) =>
      change(path, () => writeAtomic(checkedPath(path), bytes, { durable: true })),
    append(path, lines) {
      change(path, () => appendLines(checkedPath(path), lines, true));
      return Promise.resolve();
    },
    remove: (path) => withFileErrorsRefused(() => removeFile(checkedPath(path))),
    locked(path, work) {
      const file = classifyPath(owner, path);
      if (file?.type === "session") return withSessionLock(context, file.id, work);
      if (file?.type === "log") return withLogLock(context, owner, work).then((done) => done);
      if (file?.type === "project") return withNamedLock(context, `${owner}.project`, work);
      return withRecordsLock(context, owner, work);
    },
    metadataCache: {
      read: () => metadataCache().previous() ?? {},
      write: (metadata) => void metadataCache().write(metadata),
    },
    history: {
      // The `history` command reports a damaged history. Ignoring it here costs at most a needless
      // conflict copy.
      list: (address) => attempt(() => listVersions(env, address).map(({ bytes }) => bytes)) ?? [],
      keep: (address, action) => saveVersion(env, address, { by: "sync", action }),
      keys: () => historyKeys(env, owner),
      textsUnder: (key) => historyTexts(env, owner, key),
      erase: (key, isErased) => eraseVersions(env, owner, key, isErased),
      rewrite: (key, change) => rewriteHistory(env, owner, key, change),
      eraseSession(name) {
        const dependents = dependentSessions(env, owner, name);
        withFileErrorsRefused(() => eraseSession(env, owner, name));
        return dependents;
      },
      afterErasure(of) {
        markSyncRepositoriesOutdated(env);
        eraseDerived(context, owner, of === "records" ? of : undefined);
      },
      moveTo(into) {
        moveHistory(env, owner, into);
        eraseDerived(context, owner);
      },
    },
  };
}

export function diskVault(context: Context): Vault {
  const { env, config: { retainDays } } = context;
  return {
    projects: () => projectIds(env),
    folder: (owner) => diskFolder(context, owner),
    withLinkLock: (work) => withNamedLock(context, "link", work),
    expiry: {
      scratch: env.now() - SCRATCH_LIFETIME_MS,
      session: retainDays ? env.now() - retainDays * DAY : 0,
    },
  };
}
