/**
 * Roo Code: the host's name and folders. It has no hooks, but other hosts' hooks use these facts.
 */
import type { Environment } from "../../system/environment.ts";
import { editorUserFolder } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const rooStorageFolders = (env: Environment): string[] =>
  ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"]
    .map((editor) => `${editorUserFolder(env, editor)}/globalStorage/rooveterinaryinc.roo-cline`);

export const rooHooks: HookHost = {
  id: "roo",
  name: "Roo Code",
  folders: (env) => [`${env.home}/.roo`, ...rooStorageFolders(env)],
  agentShell: { variables: ["ROO_ACTIVE"] },
};
