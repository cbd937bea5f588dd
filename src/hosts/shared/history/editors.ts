/** The folders of VS Code and of the editors that are built on it. */
import { dirname } from "pathe";
import { type Environment, pathFromUri } from "../../../system/environment.ts";
import { attempt } from "../../../system/errors.ts";
import { exists, listNames, readState, readText } from "../../../system/files.ts";
import { asFields, type Fields, firstText } from "../../../system/json.ts";
import { resolvePath } from "../../../system/paths.ts";
import { editorFolder } from "../folders.ts";

export const VS_CODES = ["Code", "Code - Insiders", "VSCodium", "Code - OSS"];
const FORKS = ["Cursor", "Windsurf", "Antigravity", "Kiro", "Trae"];
/** Over SSH, in WSL and in a container, extensions keep their files on this side. */
const SERVERS = [".vscode-server", ".vscode-server-insiders", ".cursor-server", ".windsurf-server"];

/** The `User` folders that exist, of these editors or of all. */
export function userFolders(env: Environment, editors = [...VS_CODES, ...FORKS]): string[] {
  return [
    ...editors.map((editor) => editorFolder(env, editor)),
    ...SERVERS.map((server) => `${env.home}/${server}/data/User`),
  ].filter(exists);
}

/** Each profile has a `globalStorage` of its own. */
export function globalStorages(user: string): string[] {
  const profiles = attempt(() => listNames(`${user}/profiles`)) ?? [];
  return [user, ...profiles.map((name) => `${user}/profiles/${name}`)]
    .map((folder) => `${folder}/globalStorage`);
}

export function workspaceStorages(user: string): string[] {
  const names = attempt(() => listNames(`${user}/workspaceStorage`)) ?? [];
  return names.map((name) => `${user}/workspaceStorage/${name}`);
}

/** The path in a URI, written as text or as the editor's own object. */
export function pathOfUri(uri: unknown): string | undefined {
  const { fsPath, path } = asFields(uri);
  const text = firstText(uri, fsPath, path);
  return text && pathFromUri(text.replace(/^vscode-remote:\/\/[^/]*/, "file://"));
}

/** The roots of a `.code-workspace` file, or else the folder that it lies in. */
export function rootsOf(workspace: string): string[] {
  // The file may have comments, and only these few values are wanted.
  const text = (attempt(() => readText(workspace)) ?? "").replace(/^\s*\/\/.*/gm, "");
  const folders = /"folders"\s*:\s*\[[^\]]*/.exec(text)?.[0] ?? "";
  const roots = [...folders.matchAll(/"(?:path|uri)"\s*:\s*("(?:[^"\\]|\\.)*")/g)]
    .flatMap(([, quoted]) => pathOfUri(attempt(() => JSON.parse(quoted ?? ""))) ?? [])
    .map((path) => resolvePath(dirname(workspace), path));
  return roots.length > 0 ? roots : [dirname(workspace)];
}

/** The roots of the window whose `workspaceStorage` folder holds `path`. */
export function workspaceFolders(path: string): string[] {
  const storage = /^.*\/workspaceStorage\/[^/]+/.exec(path)?.[0];
  const window = storage ? readState<Fields>(`${storage}/workspace.json`) : undefined;
  const folder = pathOfUri(window?.folder);
  const workspace = pathOfUri(window?.workspace);
  return folder ? [folder] : workspace ? rootsOf(workspace) : [];
}
