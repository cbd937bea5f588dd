/** Lists the possible paths of Zed's database of threads. */
import type { Environment } from "../../system/environment.ts";
import { localAppData, xdgData } from "../shared/folders.ts";

export function zedDatabasePaths(env: Environment): string[] {
  return ({
    linux: [`${xdgData(env)}/zed`, `${env.home}/.var/app/dev.zed.Zed/data/zed`],
    darwin: [`${env.home}/Library/Application Support/Zed`],
    windows: [`${localAppData(env)}/Zed`],
  })[env.platform].map((folder) => `${folder}/threads/threads.db`);
}
