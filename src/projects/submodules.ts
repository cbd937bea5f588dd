/** Finds the repository that has a checkout as a submodule. */
import { relative } from "pathe";
import type { Environment } from "../system/environment.ts";
import { resolvePath } from "../system/paths.ts";
import { toNfc } from "../text/globs.ts";
import { type Checkout, findCheckout, gitmodulesFolderAbove } from "./checkout.ts";
import { settingsIn } from "./git_config.ts";

/** Returns the top of the repository's first work tree, which is where a submodule is mounted. */
function firstWorkTree({ top, main, commonDir }: Checkout): string {
  if (top === main || main !== commonDir) return main;
  // This is a linked worktree, and the git folder is not inside the first work tree.
  const configured = settingsIn(`${commonDir}/config`)
    .findLast(({ section, key }) => section === "core" && key === "worktree");
  return configured ? resolvePath(commonDir, configured.value) : top;
}

/**
 * Returns the checkout whose `.gitmodules` lists this checkout, and the listed path. A repository
 * that merely lies inside another repository has no superproject.
 */
export function findSuperproject(
  env: Environment,
  checkout: Checkout,
): { checkout: Checkout; path: string } | undefined {
  const top = firstWorkTree(checkout);
  const folder = gitmodulesFolderAbove(top);
  if (!folder) return undefined;
  const isListed = settingsIn(`${folder}/.gitmodules`).some(({ section, key, value }) =>
    section === "submodule" && key === "path" && toNfc(resolvePath(folder, value)) === toNfc(top)
  );
  const parent = findCheckout(env, folder);
  return isListed && parent.commonDir && parent.top === folder
    ? { checkout: parent, path: relative(folder, top) }
    : undefined;
}
