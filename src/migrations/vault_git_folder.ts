/**
 * 0.1.0 and 0.2.0 synced through a git repository in `vault/.git`, whose `origin` was the remote
 * for the whole vault. That `origin` is used until `vault_git_repository.ts` has saved its URL and
 * removed the repository.
 */
import { vaultPath } from "../home/layout.ts";
import type { Environment } from "../system/environment.ts";
import { exists, statOf } from "../system/files.ts";
import { tryGit } from "../system/git.ts";

export const vaultGitFolder = (env: Environment): string => vaultPath(env, ".git");

/**
 * Whether a person, and not an earlier release, made `vault/.git`. Earlier releases created their
 * repository without git's template, and so without a `description` file.
 */
export function hasUserMadeRepository(env: Environment): boolean {
  const folder = vaultGitFolder(env);
  return exists(`${folder}/description`) || !!statOf(folder)?.isFile;
}

export async function readVaultOrigin(env: Environment): Promise<string | undefined> {
  const file = `${vaultGitFolder(env)}/config`;
  if (!exists(file)) return undefined;
  const args = ["config", "--file", file, "--get", "remote.origin.url"];
  return (await tryGit(env, args, { cwd: env.carryoverHome }))?.text || undefined;
}
