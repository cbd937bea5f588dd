/** Locates the transcripts of VS Code with Copilot, and selects the reader for their format. */
import { basename } from "pathe";
import {
  editorUserFolders,
  VS_CODE_EDITIONS,
  workspaceStorages,
} from "../shared/history/editors.ts";
import { readCopilotRecord } from "../copilot/transcript.ts";
import { filesIn, type Transcripts } from "../shared/transcripts/reader.ts";
import { isTerminalNotice } from "./terminal_notice.ts";

export const transcripts: Transcripts = {
  form: "lines",
  find: (env) =>
    editorUserFolders(env, VS_CODE_EDITIONS).flatMap(workspaceStorages)
      .flatMap((storage) => filesIn(`${storage}/GitHub.copilot-chat/transcripts`, /\.jsonl$/)),
  factsFromPath: (path) => ({ session: basename(path, ".jsonl") }),
  read: (...args: Parameters<typeof readCopilotRecord>) =>
    readCopilotRecord(...args)?.filter((turn) =>
      turn.type !== "user" || !isTerminalNotice(turn.text)
    ),
};
