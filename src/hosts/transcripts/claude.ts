import { asFields, asText, type Fields, firstText } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { readMessage, textOf } from "./blocks.ts";
import type { Reading } from "./source.ts";

/** Records of the user's role that no person typed. They carry no `isMeta`. */
const NOT_TYPED =
  /^\s*(?:<(?:command-(?:name|message)|local-command-|bash-std|task-notification)|\[Request interrupted)/;
const BOOKKEEPING =
  /^(?:attachment|system|summary|progress|api-|queue-|last-prompt|tools-|cost-|file-history|session_|todo_)/;

export function readClaudeRecord(record: Fields): Reading {
  const { type } = record;
  if (type !== "user" && type !== "assistant" && type !== "message") {
    // Each release adds small notes about the session. They hold a few plain values, and no speech.
    const isNote = "sessionId" in record &&
      Object.entries(record).every(([key, value]) =>
        typeof value !== "object" && !/^(?:text|content|message|body|role)$/.test(key)
      );
    return isNote || BOOKKEEPING.test(asText(type)) ? [] : undefined;
  }
  const { role = type, content } = asFields(record.message);
  // A rate limit is stored as if the model had said it.
  if (record.isMeta || record.isCompactSummary || record.isApiErrorMessage) return [];
  if (asFields(record.message).model === "<synthetic>") return [];
  if (role === "user" && NOT_TYPED.test(textOf(content))) return [];
  const origin = { id: firstText(record.uuid, record.id), at: parseTime(record.timestamp) };
  const turns = readMessage(role, content, origin);
  const branch = record.gitBranch === "HEAD" ? undefined : firstText(record.gitBranch);
  const background = record.isSidechain === true;
  // Older releases kept a subagent's turns in its parent's file.
  if (background && !record.agentId) return [];
  return turns &&
    [{ ...origin, type: "about", cwd: firstText(record.cwd), branch, background }, ...turns];
}
