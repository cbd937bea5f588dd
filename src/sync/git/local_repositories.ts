/** The git repositories that sync keeps on this machine. They are caches of what remotes hold. */
import { type Context, locked, withTimeLimit } from "../../home/context.ts";
import { statePath } from "../../home/state.ts";
import { vaultGitFolder } from "../../migrations/vault_git_folder.ts";
import { retireVaultRepository } from "../../migrations/vault_git_repository.ts";
import type { Environment } from "../../system/environment.ts";
import { codeOf } from "../../system/errors.ts";
import { exists, listNames, removeFile } from "../../system/files.ts";
import { removeRepository } from "./repository.ts";

const LOCK_PATIENCE = 1000;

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
    await retireVaultRepository(context);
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
  if (!exists(statePath(env, "syncErasure")) && !exists(vaultGitFolder(env))) return;
  await withSyncLock(context, () => {}, LOCK_PATIENCE).catch((error) => {
    if (codeOf(error) !== "BUSY") throw error;
  });
}
