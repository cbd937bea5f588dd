/**
 * Finds the storage folders of VS Code and its forks, and the workspace that a storage folder is
 * for.
 */
import { dirname } from "pathe";
import { type Environment, pathFromUri } from "../../../system/environment.ts";
import { attempt } from "../../../system/errors.ts";
import { exists, listNames, readState, readText } from "../../../system/files.ts";
import { asFields, type Fields, firstText } from "../../../system/json.ts";
import { resolvePath } from "../../../system/paths.ts";
import { editorUserFolder } from "../folders.ts";

export const VS_CODE_EDITIONS = ["Code", "Code - Insiders", "VSCodium", "Code - OSS"];
const VS_CODE_FORKS = ["Cursor", "Windsurf", "Antigravity", "Kiro", "Trae"];
/**
 * Over SSH, in WSL and in a container, extensions keep their files in these folders on the remote
 * machine.
 */
const REMOTE_SERVER_FOLDERS = [
  ".vscode-server",
  ".vscode-server-insiders",
  ".cursor-server",
  ".windsurf-server",
];

/** Returns the existing `User` folders of the given editors and of remote editor servers. */
export function editorUserFolders(
  env: Environment,
  editors = [...VS_CODE_EDITIONS, ...VS_CODE_FORKS],
): string[] {
  return [
    ...editors.map((editor) => editorUserFolder(env, editor)),
    ...REMOTE_SERVER_FOLDERS.map((server) => `${env.home}/${server}/data/User`),
  ].filter(exists);
}

/** Returns the `globalStorage` folder of the default profile and of every other profile. */
export function globalStorages(userFolder: string): string[] {
  const profiles = attempt(() => listNames(`${userFolder}/profiles`)) ?? [];
  return [userFolder, ...profiles.map((name) => `${userFolder}/profiles/${name}`)]
    .map((folder) => `${folder}/globalStorage`);
}

export function workspaceStorages(userFolder: string): string[] {
  const names = attempt(() => listNames(`${userFolder}/workspaceStorage`)) ?? [];
  return names.map((name) => `${userFolder}/workspaceStorage/${name}`);
}

/** Returns the file path in a URI, which may be a string or a serialised VS Code `Uri` object. */
export function pathOfUri(uri: unknown): string | undefined {
  const { fsPath, path } = asFields(uri);
  const text = firstText(uri, fsPath, path);
  return text && pathFromUri(text.replace(/^vscode-remote:\/\/[^/]*/, "file://"));
}

/** Returns the root folders that a `.code-workspace` file lists, or else the file's own folder. */
export function workspaceFileRoots(workspaceFile: string): string[] {
  // The file may have comments and only the paths are needed, so it is not parsed as JSON.
  const text = (attempt(() => readText(workspaceFile)) ?? "").replace(/^\s*\/\/.*/gm, "");
  const folders = /"folders"\s*:\s*\[[^\]]*/.exec(text)?.[0] ?? "";
  const roots = [...folders.matchAll(/"(?:path|uri)"\s*:\s*("(?:[^"\\]|\\.)*")/g)]
    .flatMap(([, quoted]) => pathOfUri(attempt(() => JSON.parse(quoted ?? ""))) ?? [])
    .map((path) => resolvePath(dirname(workspaceFile), path));
  return roots.length > 0 ? roots : [dirname(workspaceFile)];
}

/** Returns the root folders of the editor window whose `workspaceStorage` folder holds `path`. */
export function workspaceFolders(path: string): string[] {
  const storage = /^.*\/workspaceStorage\/[^/]+/.exec(path)?.[0];
  const window = storage ? readState<Fields>(`${storage}/workspace.json`) : undefined;
  const folder = pathOfUri(window?.folder);
  const workspace = pathOfUri(window?.workspace);
  return folder ? [folder] : workspace ? workspaceFileRoots(workspace) : [];
}
