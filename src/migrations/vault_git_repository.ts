/**
 * 0.1.0 and 0.2.0 kept the vault's git history in `vault/.git`, where erased text would survive.
 * The repository is removed, after three things have been copied out of it:
 *
 * - its origin, which becomes the whole vault's remote;
 * - its root commits, which identify the bundles that the whole vault has already been sent to;
 * - the earlier versions of records, which go into the lineages.
 */
import type { Context } from "../home/context.ts";
import { changeConsent, readConsent } from "../sync/consent.ts";
import { BRANCH, readRefs, removeRepository, repositoryAt } from "../sync/git/repository.ts";
import { storeVaultOrigin } from "../sync/git/sync_remotes.ts";
import { diskVault } from "../sync/merge/disk_vault.ts";
import { newOutcome } from "../sync/merge/outcome.ts";
import { withReplica } from "../sync/merge/replica.ts";
import type { Environment } from "../system/environment.ts";
import { exists } from "../system/files.ts";
import { destinationsOfHistory, versionsInHistory } from "./git_history.ts";
import { hasUserMadeRepository, vaultGitFolder } from "./vault_git_folder.ts";

/** 0.2.0 pointed this ref at the last commit whose versions it had copied into the lineages. */
const MERGED_REF = "refs/carryover/merged";

const earlierBundleKey = (destination: string): string => `earlier bundle ${destination}`;

/**
 * Migrates and removes the repository, unless the user made it. The caller must hold the sync lock.
 */
export async function retireVaultRepository(context: Context): Promise<void> {
  const { env } = context;
  const folder = vaultGitFolder(env);
  if (!exists(folder) || hasUserMadeRepository(env)) return;
  if (!exists(`${folder}/HEAD`)) return removeRepository(folder);
  const repository = repositoryAt(env, folder);
  await storeVaultOrigin(env);
  const { [BRANCH]: head, [MERGED_REF]: merged } = await readRefs(repository);
  for (const name of head ? await destinationsOfHistory(repository, head) : []) {
    changeConsent(env, earlierBundleKey(name), (consent) => ({ ...consent, wholeVault: true }));
  }
  const owners = head && head !== merged ? await versionsInHistory(repository, head) : [];
  for (const [owner, earlier] of owners) {
    // Opening a replica adds the earlier versions to its lineages, and closing it saves them.
    const options = { sessions: false, outcome: newOutcome(), earlier };
    await withReplica(diskVault(context), owner, options, () => Promise.resolve());
  }
  removeRepository(folder);
}

/** Whether an earlier release on this machine synced the whole vault with this bundle. */
export function hadWholeVaultConsent(env: Environment, destination: string): boolean {
  return readConsent(env, earlierBundleKey(destination)).wholeVault;
}
