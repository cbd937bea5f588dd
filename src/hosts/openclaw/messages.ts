/** Reads OpenClaw's messages, which have the same form in the plugin's payload and the database. */
import { asFields, type Fields } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { readPiMessage } from "../pi/records.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import type { TurnsOrUnknown } from "../shared/transcripts/reader.ts";
import { readShellMessage } from "./shell.ts";

/** Removes the timestamp and the chat channel's metadata that OpenClaw adds around a prompt. */
export function stripChannelMetadata(prompt: string): string {
  return prompt.replace(/^Context: ⟦openclaw:ctx⟧$[^]*/m, "")
    .replace(/^.* ⟦openclaw:ctx⟧\n(?:```json\n[^]*?\n```$|(?:.+\n?)*)/gm, "").trim()
    .replace(/^\[\w{3} \d{4}-\d\d-\d\d \d\d:\d\d[^\]]*\] */, "");
}

/**
 * Whether the user wrote a message. Other people in a chat, other agents and OpenClaw itself also
 * send messages with the role `user`.
 */
function isFromOwner({ provenance, __openclaw }: Fields): boolean {
  return asFields(__openclaw).senderIsOwner !== false &&
    (asFields(provenance).kind ?? "external_user") === "external_user";
}

/**
 * Converts one message to turns. A prompt has different timestamps in the plugin's payload and in
 * the database. So that both sources give the same entry, a prompt takes the timestamp of its
 * answer, which is `next`. `jobs` is the state that tracks background commands.
 */
export function readOpenclawMessage(
  message: Fields,
  next: Fields | undefined,
  jobs: Fields,
): TurnsOrUnknown {
  if (message.role !== "user") {
    const time = { at: parseTime(message.timestamp) };
    return readShellMessage(message, time, jobs) ?? readPiMessage(message, time);
  }
  const at = parseTime((next?.role === "assistant" ? next : message).timestamp);
  const content = stripChannelMetadata(textOf(message.content));
  return isFromOwner(message) ? readPiMessage({ role: "user", content }, { at }) : [];
}
