/** The last step of a purge or a redaction: deals with the copies of the text outside the vault. */
import type { Context } from "../home/context.ts";
import { vaultPath } from "../home/layout.ts";
import { statePath } from "../home/state.ts";
import { hasUserMadeRepository, vaultGitFolder } from "../migrations/vault_git_folder.ts";
import { exists } from "../system/files.ts";

/**
 * Removes this machine's sync repositories. Returns a notice for each place that may still have the
 * erased text. A server's visitor gets no notices.
 */
export async function finishErasure(context: Context): Promise<string[]> {
  const { env, visitor } = context;
  const { removeOutdatedRepositories } = await import("../sync/git/local_repositories.ts");
  const hasSynced = [
    statePath(env, "syncRemotes"),
    statePath(env, "syncConsent"),
    vaultGitFolder(env),
  ]
    .some(exists);
  await removeOutdatedRepositories(context);
  const syncedNotice =
    "What was synced is erased from each remote or bundle, and from its git history, " +
    "when you next sync with it, and from other machines when they sync.";
  const ownRepositoryNotice = `Your own git repository in ${
    vaultPath(env)
  } keeps whatever you committed to it.`;
  return visitor ? [] : [
    ...hasSynced ? [syncedNotice] : [],
    ...hasUserMadeRepository(env) ? [ownRepositoryNotice] : [],
  ];
}
