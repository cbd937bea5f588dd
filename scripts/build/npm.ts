/** Installs development tools from npm into the tool cache. */
import { exists, readText, removeTree, writeAtomic } from "../../src/system/files.ts";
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

/**
 * Returns the folder of a package's files, downloading the package on first use. This is for
 * another system's packages, which `npm install` refuses.
 */
export async function unpackNpmPackage(name: string, version: string): Promise<string> {
  const folder = toolCache(`${name.replace("@", "").replace("/", "-")}-${version}`);
  if (exists(folder)) return folder;
  console.log(`Downloading ${name}@${version}`);
  const cwd = `${folder}.download`;
  Deno.mkdirSync(cwd, { recursive: true });
  const archive = await exec("npm", ["pack", "--loglevel=error", `${name}@${version}`], { cwd });
  await exec("tar", ["-xzf", archive.trim()], { cwd });
  Deno.renameSync(`${cwd}/package`, folder);
  removeTree(cwd);
  return folder;
}
