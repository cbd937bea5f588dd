/** Installs development tools from npm into the tool cache. */
import { readText, writeAtomic } from "../../src/system/files.ts";
import { exec, toolCache } from "./project.ts";

/**
 * Installs `packageSpec` (`name@version`) into the tool cache folder `name`, unless it is already
 * there (`@latest` is always reinstalled). Returns the path of that folder's `node_modules`.
 */
export async function installNpmPackage(name: string, packageSpec: string): Promise<string> {
  const folder = toolCache(name);
  if (readText(`${folder}/installed`) !== packageSpec || packageSpec.endsWith("@latest")) {
    console.log(`Installing ${packageSpec}`);
    writeAtomic(`${folder}/package.json`, "{}");
    await exec("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund", packageSpec], {
      cwd: folder,
    });
    writeAtomic(`${folder}/installed`, packageSpec);
  }
  return `${folder}/node_modules`;
}
