/** This machine's vault, as a merge sees it. */
import { dirname } from "pathe";
import { type DerivedCache, derivedCache } from "../../home/cache/derived.ts";
import { type Context, locked } from "../../home/context.ts";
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
  TEMPORARY,
  unlessMissing,
  writeAtomic,
} from "../../system/files.ts";
import { LIMITS } from "../../system/limits.ts";
import { appendLines } from "../../system/lines.ts";
import { DAY } from "../../system/time.ts";
import { withLogLock } from "../../vault/event_log.ts";
import { eraseDerived, noteErasure } from "../../vault/purge.ts";
import {
  eraseVersions,
  historyKeys,
  keepVersion,
  listVersions,
  moveHistory,
  rewriteHistory,
  textsUnder,
} from "../../vault/records/history.ts";
import { SCRATCH_LIFE } from "../../vault/records/record.ts";
import { withRecordsLock } from "../../vault/records/store.ts";
import { noteRewritten } from "../../vault/sessions/changes.ts";
import { dependentSessions, eraseSession } from "../../vault/sessions/erasing.ts";
import { withSessionLock } from "../../vault/sessions/session.ts";
import { classify } from "./files.ts";
import { type Folder, type LeftBehind, LINK, type Notes, refusal, type Vault } from "./vault.ts";

/** Faults that concern one file or folder. Any other, such as a full disk, ends the merge. */
const PROBLEMS: [RegExp, string][] = [
  [/permission denied|access is denied|not permitted/i, "permission is denied"],
  [/not a directory|file exists/i, "a file stands in place of its folder"],
  [/name too long|syntax is incorrect/i, "this system cannot hold its name"],
];

function refusing<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    const reason = String(error).split(/: \w+ '/)[0] ?? "";
    const problem = PROBLEMS.find(([pattern]) => pattern.test(reason))?.[1];
    throw problem ? refusal(problem) : error;
  }
}

function listBelow(root: string): { paths: string[]; leftBehind: LeftBehind[] } {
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
      if (name.startsWith(".") || name.endsWith(TEMPORARY)) continue;
      if (isFile) paths.push(prefix + name);
      else if (isSymlink) leftBehind.push({ path: prefix + name, problem: LINK });
      else if (isDirectory) visit(`${prefix}${name}/`);
    }
  };
  visit("");
  return { paths, leftBehind };
}

function diskFolder(context: Context, owner: string): Folder {
  const { env } = context;
  const root = ownerPath(env, owner);
  const plainFolders = new Set<string>();
  /** The file's place on disk. A link could lead a read or a write out of the vault. */
  const place = (path: string): string => {
    const folder = dirname(`/${path}`).replace(/\/$/, "");
    if (!plainFolders.has(folder) && realPath(root + folder) !== realPath(root) + folder) {
      throw refusal(LINK);
    }
    plainFolders.add(folder);
    return `${root}/${path}`;
  };
  const read = (path: string): Uint8Array | undefined => {
    const info = unlessMissing(() => Deno.lstatSync(place(path)));
    if (!info) return undefined;
    if (!info.isFile) throw refusal(info.isSymlink ? LINK : "it is not a regular file");
    if (info.size > LIMITS.syncedFile) {
      throw refusal(`it is larger than ${LIMITS.syncedFile} bytes`);
    }
    return readBytes(place(path));
  };
  const change = (path: string, work: () => unknown): void => {
    refusing(work);
    const file = classify(owner, path);
    if (file?.type === "session") noteRewritten(context, owner, file.id);
  };
  const notesCache = (): DerivedCache<Notes> => derivedCache(statePath(env, "syncNotes", owner));
  return {
    list: () => listBelow(root),
    stamp: (path) => settledStamp(statOf(`${root}/${path}`)),
    read: (path) => new Promise((resolve) => resolve(refusing(() => read(path)))),
    write: (path, bytes) => change(path, () => writeAtomic(place(path), bytes, { durable: true })),
    append(path, lines) {
      change(path, () => appendLines(place(path), lines, true));
      return Promise.resolve();
    },
    remove: (path) => refusing(() => removeFile(place(path))),
    locked(path, work) {
      const file = classify(owner, path);
      if (file?.type === "session") return withSessionLock(context, file.id, work);
      if (file?.type === "log") return withLogLock(context, owner, work).then((done) => done);
      if (file?.type === "project") return locked(context, `${owner}.project`, work);
      return withRecordsLock(context, owner, work);
    },
    notes: {
      read: () => notesCache().previous() ?? {},
      write: (notes) => void notesCache().write(notes),
    },
    history: {
      // A damaged history is `history`'s to report. Here it can only cost a needless conflict copy.
      list: (address) => attempt(() => listVersions(env, address).map(({ bytes }) => bytes)) ?? [],
      keep: (address, action) => keepVersion(env, address, { by: "sync", action }),
      keys: () => historyKeys(env, owner),
      textsUnder: (key) => textsUnder(env, owner, key),
      erase: (key, isErased) => eraseVersions(env, owner, key, isErased),
      rewrite: (key, change) => rewriteHistory(env, owner, key, change),
      eraseSession(name) {
        const dependents = dependentSessions(env, owner, name);
        refusing(() => eraseSession(env, owner, name));
        return dependents;
      },
      afterErasure(of) {
        noteErasure(env);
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
    linking: (work) => locked(context, "link", work),
    expiry: {
      scratch: env.now() - SCRATCH_LIFE,
      session: retainDays ? env.now() - retainDays * DAY : 0,
    },
  };
}
