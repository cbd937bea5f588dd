/** The git repositories that sync keeps on this machine. They are caches of what remotes hold. */
import { type Context, locked, withTimeLimit } from "../../home/context.ts";
import { vaultPath } from "../../home/layout.ts";
import { statePath } from "../../home/state.ts";
import type { Environment } from "../../system/environment.ts";
import { codeOf } from "../../system/errors.ts";
import { exists, listNames, removeFile, removeTree, statOf } from "../../system/files.ts";
import { changeConsent, earlierBundleKey } from "../consent.ts";
import { diskVault } from "../merge/disk_vault.ts";
import { namesOfHistory, versionsInHistory } from "../../migrations/git_history.ts";
import { newOutcome } from "../merge/outcome.ts";
import { withReplica } from "../merge/replica.ts";
import { BRANCH, readRefs, repositoryAt } from "./repository.ts";
import { keepVaultRemote } from "./shares.ts";

/** Where 0.2.0 noted the commit that its lineages account for. */
const MERGED = "refs/carryover/merged";

const LOCK_PATIENCE = 1000;

/** Whether the vault is in a git repository that a person made. Ours had no template's files. */
export function hasOwnRepository(env: Environment): boolean {
  return exists(vaultPath(env, ".git/description")) || !!statOf(vaultPath(env, ".git"))?.isFile;
}

/** Takes all that is still needed out of `vault/.git`, which earlier releases kept, and removes it. */
async function retireOldRepository(context: Context): Promise<void> {
  const { env } = context;
  const folder = vaultPath(env, ".git");
  if (!exists(folder) || hasOwnRepository(env)) return;
  if (!exists(`${folder}/HEAD`)) return removeRepository(folder);
  const repository = repositoryAt(env, folder);
  await keepVaultRemote(env);
  const { [BRANCH]: head, [MERGED]: merged } = await readRefs(repository);
  for (const name of head ? await namesOfHistory(repository, head) : []) {
    changeConsent(env, earlierBundleKey(name), (consent) => ({ ...consent, wholeVault: true }));
  }
  const owners = head && head !== merged ? await versionsInHistory(repository, head) : [];
  for (const [owner, earlier] of owners) {
    const options = { sessions: false, outcome: newOutcome(), earlier };
    await withReplica(diskVault(context), owner, options, () => Promise.resolve());
  }
  removeRepository(folder);
}

/** Removes a repository. A kill leaves no half of it that git would take for whole. */
export function removeRepository(folder: string): void {
  removeFile(`${folder}/HEAD`);
  removeTree(folder);
}

/** Removes every repository if text has been erased since they were fetched. It needs the sync lock. */
function dropIfOutdated(env: Environment): void {
  const marker = statePath(env, "syncErasure");
  if (!exists(marker)) return;
  const folder = statePath(env, "syncRepository");
  for (const name of listNames(folder)) removeRepository(`${folder}/${name}`);
  removeFile(marker);
}

/** Runs work under the sync lock. Whatever it erases is then in no local repository either. */
export function withSyncLock<T>(
  context: Context,
  work: () => T | Promise<T>,
  patience = Infinity,
): Promise<T> {
  return locked(withTimeLimit(context, patience), "sync", async () => {
    await retireOldRepository(context);
    try {
      return await work();
    } finally {
      dropIfOutdated(context.env);
    }
  });
}

/**
 * Removes the repository of an earlier release, and those that may hold erased text. A sync that is
 * under way is not waited for, since it does the same when it ends.
 */
export async function tidyRepositories(context: Context): Promise<void> {
  const { env } = context;
  if (!exists(statePath(env, "syncErasure")) && !exists(vaultPath(env, ".git"))) return;
  await withSyncLock(context, () => {}, LOCK_PATIENCE).catch((error) => {
    if (codeOf(error) !== "BUSY") throw error;
  });
}
