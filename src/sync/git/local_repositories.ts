/** The git repositories that sync keeps on this machine. They are caches of what remotes hold. */
import { type Context, withNamedLock, withTimeLimit } from "../../home/context.ts";
import { statePath } from "../../home/state.ts";
import { vaultGitFolder } from "../../migrations/vault_git_folder.ts";
import { retireVaultRepository } from "../../migrations/vault_git_repository.ts";
import type { Environment } from "../../system/environment.ts";
import { codeOf } from "../../system/errors.ts";
import { exists, listNames, removeFile } from "../../system/files.ts";
import { removeRepository } from "./repository.ts";

const LOCK_TIMEOUT_MS = 1000;

/**
 * Removes every repository if text has been erased since they were fetched. It needs the sync lock.
 */
function removeRepositoriesAfterErasure(env: Environment): void {
  const marker = statePath(env, "syncErasure");
  if (!exists(marker)) return;
  const folder = statePath(env, "syncRepository");
  for (const name of listNames(folder)) removeRepository(`${folder}/${name}`);
  removeFile(marker);
}

/** Runs `work` under the sync lock, then removes the repositories if any text has been erased. */
export function withSyncLock<T>(
  context: Context,
  work: () => T | Promise<T>,
  timeoutMs = Infinity,
): Promise<T> {
  return withNamedLock(withTimeLimit(context, timeoutMs), "sync", async () => {
    await retireVaultRepository(context);
    try {
      return await work();
    } finally {
      removeRepositoriesAfterErasure(context.env);
    }
  });
}

/**
 * Removes the repository of an earlier release, and repositories that may hold erased text. Gives
 * up if a sync is running, because the sync does the same cleanup when it ends.
 */
export async function removeOutdatedRepositories(context: Context): Promise<void> {
  const { env } = context;
  if (!exists(statePath(env, "syncErasure")) && !exists(vaultGitFolder(env))) return;
  await withSyncLock(context, () => {}, LOCK_TIMEOUT_MS).catch((error) => {
    if (codeOf(error) !== "BUSY") throw error;
  });
}
