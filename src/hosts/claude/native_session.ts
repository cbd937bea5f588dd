/** Converts a stored conversation to a transcript that Claude Code can resume. */
import { isoTime } from "../../system/time.ts";
import type { NativeSession, SessionCopy } from "../host.ts";
import { projectFolderName } from "./project_folder.ts";
import { COPY_FIELD } from "./transcript.ts";

/**
 * Builds the transcript's path and records. Some versions of Claude Code require every field of an
 * assistant message, so all the fields are written.
 */
export function buildClaudeSession(
  home: string,
  { copyOf, messages, cwd, branch }: SessionCopy,
): ReturnType<NativeSession["buildFile"]> {
  const id = crypto.randomUUID();
  const uuids = messages.map(() => crypto.randomUUID());
  const records = messages.map(({ role, text, at }, index) => ({
    type: role === "user" ? "user" : "assistant",
    uuid: uuids[index],
    parentUuid: uuids[index - 1] ?? null,
    isSidechain: false,
    userType: "external",
    sessionId: id,
    cwd,
    gitBranch: branch,
    timestamp: isoTime(at),
    [COPY_FIELD]: copyOf,
    message: role === "user" ? { role, content: text } : {
      id: `msg_${uuids[index]?.replaceAll("-", "")}`,
      type: "message",
      role: "assistant",
      model: "<synthetic>",
      content: [{ type: "text", text }],
      stop_reason: "end_turn",
      stop_sequence: null,
      usage: { input_tokens: 0, output_tokens: 0 },
    },
  }));
  return { id, path: `${home}/projects/${projectFolderName(cwd)}/${id}.jsonl`, records };
}
