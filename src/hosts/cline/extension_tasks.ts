/**
 * Reads the tasks (sessions) of Roo Code and Cline's editor extension. Each task has its own
 * folder.
 */
import { basename, dirname } from "pathe";
import { type Environment, pathFromUri } from "../../system/environment.ts";
import { exists, readState, stampOf, statOf } from "../../system/files.ts";
import {
  asFields,
  asList,
  asText,
  asTexts,
  type Fields,
  firstText,
  parseJson,
} from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import { readAll, readWhileParsing, type TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import type { SessionFacts } from "../shared/transcripts/turns.ts";
import { taskReader } from "./extension_messages.ts";
import { readJsonDocument } from "../shared/history/turn_builders.ts";
import type { Conversation, HostHistory } from "../shared/history/store.ts";
import { TASK_FILE } from "./history_files.ts";

let cached: { key: string; items: Map<string, Fields> } | undefined;

/**
 * Returns a task's entry in Cline's `taskHistory.json`. The file is cached, so it is read only
 * once.
 */
function listedTask(storage: string, id: string): Fields | undefined {
  const path = `${storage}/state/taskHistory.json`;
  const key = path + stampOf(statOf(path));
  if (cached?.key !== key) {
    const items = asList(readState(path)).map(asFields);
    cached = { key, items: new Map(items.map((item) => [asText(item.id), item])) };
  }
  return cached.items.get(id);
}

/**
 * Extracts session facts from the environment details that the host sent to the model. They are the
 * only record of a task's git remotes, and of an older task's folder.
 */
function factsFromEnvironmentDetails({ content }: Fields): SessionFacts {
  const text = textOf(content);
  const details = text.slice(Math.max(0, text.lastIndexOf("<environment_details>")));
  const cwd = /^# Current Work(?:ing|space) Directory \((.+)\) Files/m.exec(details)?.[1];
  const workspaceJson = /^# Workspace Configuration\n(\{\n[^]*?\n\})/m.exec(details)?.[1] ?? "";
  const roots = Object.values(asFields(asFields(parseJson(workspaceJson)).workspaces));
  const { associatedRemoteUrls, latestGitCommitHash } = asFields(roots.length === 1 && roots[0]);
  const isOrigin = (line: string): number => Number(line.startsWith("origin: "));
  const [remote, ...otherRemotes] = asTexts(associatedRemoteUrls)
    .sort((a, b) => isOrigin(b) - isOrigin(a)).map((line) => line.replace(/^\S+: /, ""));
  return { cwd, remote, otherRemotes, commit: firstText(latestGitCommitHash) };
}

function readTask(path: string): TurnsOrUnknown {
  const read = readWhileParsing(taskReader());
  let facts: SessionFacts | undefined;
  const list = readJsonDocument(path, (message) => {
    facts ??= factsFromEnvironmentDetails(message);
    return read(message);
  });
  const turns = Array.isArray(list) ? readAll(list, () => undefined) : undefined;
  return turns && [{ type: "about", ...facts }, ...turns];
}

/** Describes the task whose conversation file is at `path`, from the extension's task list. */
function taskAt(path: string): Conversation {
  const folder = dirname(path);
  const session = basename(path) === TASK_FILE ? basename(folder) : basename(path, ".json");
  const item = readState<Fields>(`${folder}/history_item.json`) ??
    listedTask(dirname(dirname(folder)), session) ?? {};
  const cwd = firstText(item.workspace, item.cwdOnTaskInitialization);
  return {
    session,
    cwd: cwd && pathFromUri(cwd),
    background: !!item.parentTaskId,
    parent: firstText(item.parentTaskId),
    // Cline names a task by the time at which it began.
    started: /^\d{13}$/.test(session) ? Number(session) : undefined,
    updated: parseTime(item.ts),
    size: statOf(path)?.size,
    read: () => readTask(path),
  };
}

/** Builds the history of one extension. The two patterns are described in `HistoryStore`. */
export function taskHistory(
  pathPattern: RegExp,
  files: (env: Environment) => string[],
  firstBytesPattern?: RegExp,
): HostHistory {
  return {
    stores: [{
      find: (env) => files(env).filter(exists),
      pathPattern,
      firstBytesPattern,
      open: (path) => ({ conversations: [taskAt(path)] }),
    }],
  };
}
