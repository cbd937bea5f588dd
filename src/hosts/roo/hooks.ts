/**
 * Roo Code: the host's name and folders. It has no hooks, but other hosts' hooks use these facts.
 */
import type { Environment } from "../../system/environment.ts";
import { editorFolder } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const rooStorageFolders = (env: Environment): string[] =>
  ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"]
    .map((editor) => `${editorFolder(env, editor)}/globalStorage/rooveterinaryinc.roo-cline`);

export const rooHooks: HookHost = {
  id: "roo",
  name: "Roo Code",
  folders: (env) => [`${env.home}/.roo`, ...rooStorageFolders(env)],
  shell: { variables: ["ROO_ACTIVE"] },
};
