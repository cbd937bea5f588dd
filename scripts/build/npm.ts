import { readText, writeAtomic } from "../../src/system/files.ts";
import { exec, toolCache } from "./project.ts";

/** The `node_modules` that holds `wanted` (`name@version`), which is installed on first use. */
export async function npmModules(name: string, wanted: string): Promise<string> {
  const folder = toolCache(name);
  if (readText(`${folder}/installed`) !== wanted || wanted.endsWith("@latest")) {
    console.log(`Installing ${wanted}`);
    writeAtomic(`${folder}/package.json`, "{}");
    await exec("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund", wanted], {
      cwd: folder,
    });
    writeAtomic(`${folder}/installed`, wanted);
  }
  return `${folder}/node_modules`;
}
