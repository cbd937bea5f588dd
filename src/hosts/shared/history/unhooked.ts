/**
 * Where the histories lie that no hook tells of. Every command and session start looks at these, so
 * this file imports no reader.
 */
import { absolutePath, type Environment } from "../../../system/environment.ts";
import { attempt } from "../../../system/errors.ts";
import {
  exists,
  listNames,
  modifiedAt,
  readText,
  settledStamp,
  statOf,
} from "../../../system/files.ts";
import { firstText, parseJson } from "../../../system/json.ts";
import { localAppData, movable, xdgData } from "../install/artifact_builders.ts";
import { globalStorages, userFolders } from "./editors.ts";

export const AIDER_FILE = ".aider.chat.history.md";

const namesIn = (folder: string, suffix?: string): string[] =>
  exists(folder) ? attempt(() => listNames(folder, suffix)) ?? [] : [];

export function aiderFiles(env: Environment, projects: string[]): string[] {
  const moved = env.variables.AIDER_CHAT_HISTORY_FILE;
  const usual = projects.map((folder) => `${folder}/${AIDER_FILE}`);
  return moved ? [...usual, absolutePath(env, moved)] : usual;
}

export function zedFiles(env: Environment): string[] {
  return ({
    linux: [`${xdgData(env)}/zed`, `${env.home}/.var/app/dev.zed.Zed/data/zed`],
    darwin: [`${env.home}/Library/Application Support/Zed`],
    windows: [`${localAppData(env)}/Zed`],
  })[env.platform].map((folder) => `${folder}/threads/threads.db`);
}

export function openhandsFiles(env: Environment): string[] {
  const folder = env.variables.OPENHANDS_CONVERSATIONS_DIR
    ? movable(env, "OPENHANDS_CONVERSATIONS_DIR", "")
    : `${movable(env, "OPENHANDS_PERSISTENCE_DIR", ".openhands")}/conversations`;
  return namesIn(folder).map((name) => `${folder}/${name}/base_state.json`);
}

const tasksIn = (storage: string): string[] =>
  namesIn(`${storage}/tasks`).map((id) => `${storage}/tasks/${id}/api_conversation_history.json`);

/** The settings may have comments, and only this one value is wanted. */
function movedStorage(env: Environment, user: string): string[] {
  const settings = attempt(() => readText(`${user}/settings.json`)) ?? "";
  const setting = /^(?![ \t]*\/\/).*?"roo-cline\.customStoragePath"\s*:\s*("(?:[^"\\]|\\.)*")/m;
  const path = firstText(parseJson(setting.exec(settings)?.[1] ?? ""));
  return path ? [absolutePath({ ...env, cwd: env.home }, path)] : [];
}

export function rooFiles(env: Environment, users = userFolders(env)): string[] {
  return users.flatMap((user) => [
    ...globalStorages(user).map((storage) => `${storage}/rooveterinaryinc.roo-cline`),
    ...movedStorage(env, user),
  ]).flatMap(tasksIn);
}

export function clineFiles(env: Environment, users = userFolders(env)): string[] {
  return [
    ...users.flatMap(globalStorages).map((storage) => `${storage}/saoudrizwan.claude-dev`),
    `${movable(env, "CLINE_DIR", ".cline")}/data`,
  ].flatMap(tasksIn);
}

/** What changes with a history's file: a database's log, or the folder of a conversation's events. */
export function companionOf(path: string): string | undefined {
  if (/\.(?:db|vscdb|sqlite3?)$/.test(path)) return `${path}-wal`;
  return path.endsWith("/base_state.json") ? path.replace(/[^/]+$/, "events") : undefined;
}

/** When a history last changed, and a stamp that changes with it. */
export function historyStamp(path: string): { stamp: string; modified: number } {
  const info = statOf(path);
  const companion = info && companionOf(path);
  const beside = companion ? statOf(companion) : undefined;
  // To read a database may leave an empty log beside it.
  const parts = info && (beside?.size || beside?.isDirectory) ? [info, beside] : [info];
  return { stamp: parts.map(settledStamp).join(" "), modified: Math.max(...parts.map(modifiedAt)) };
}

/** The files, by host, in which work on the project at `folders` may be. Some do not exist. */
export function unhookedFiles(env: Environment, folders: string[]): Record<string, string[]> {
  const users = userFolders(env);
  const sessions = `${movable(env, "CONTINUE_GLOBAL_DIR", ".continue")}/sessions`;
  return {
    aider: aiderFiles(env, folders),
    cline: clineFiles(env, users),
    continue: namesIn(sessions, ".json").filter((name) => name !== "sessions.json")
      .map((name) => `${sessions}/${name}`),
    crush: folders.map((folder) => `${folder}/.crush/crush.db`),
    // Its hooks are told no answer.
    openhands: openhandsFiles(env),
    roo: rooFiles(env, users),
    zed: zedFiles(env),
  };
}
