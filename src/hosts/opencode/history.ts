/**
 * Imports the sessions that opencode and Kilo wrote before version 1.2, as one JSON file for each
 * session, message and part.
 */
import { basename, dirname } from "pathe";
import { listNames } from "../../system/files.ts";
import { asFields, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { xdgData } from "../shared/folders.ts";
import { readOpencodeMessages } from "./messages.ts";
import { filesIn } from "../shared/transcripts/reader.ts";
import { titleTurns } from "../shared/transcripts/turns.ts";
import { readAllWithoutOutputs, readJsonDocument } from "../shared/history/turn_builders.ts";
import type { Conversation, HostHistory } from "../shared/history/store.ts";

/**
 * Returns the ids of a folder's files, oldest first. A file's name is its id, and ids sort by time.
 */
const sortedIdsIn = (folder: string): string[] =>
  listNames(folder, ".json").map((name) => basename(name, ".json")).sort();

function openSessionFile(path: string): Conversation {
  const storage = dirname(dirname(dirname(path)));
  const session = basename(path, ".json");
  const { directory, parentID, time, title } = asFields(readJsonDocument(path));
  const loadMessage = (id: string): Fields => ({
    info: readJsonDocument(`${storage}/message/${session}/${id}.json`),
    parts: sortedIdsIn(`${storage}/part/${id}`).map((part) =>
      readJsonDocument(`${storage}/part/${id}/${part}.json`)
    ),
  });
  return {
    session,
    cwd: firstText(directory),
    background: !!parentID,
    parent: firstText(parentID),
    updated: parseTime(asFields(time).updated),
    read: () =>
      readAllWithoutOutputs(
        sortedIdsIn(`${storage}/message/${session}`),
        (id) => readOpencodeMessages([loadMessage(id)]),
      )
        ?.concat(titleTurns(title)),
  };
}

export function jsonFilesHistory(dataFolderName: string): HostHistory {
  return {
    stores: [{
      find: (env) =>
        filesIn(`${xdgData(env)}/${dataFolderName}/storage/session`, /^\/[^/]+\/ses_[^/]+\.json$/),
      pathPattern: new RegExp(`/${dataFolderName}/storage/session/[^/]+/ses_[^/]+\\.json$`),
      sharesTurnIds: true,
      open: (path) => ({ conversations: [openSessionFile(path)] }),
    }],
  };
}

export const opencodeHistory: HostHistory = jsonFilesHistory("opencode");
