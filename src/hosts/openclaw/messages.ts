/** Reads OpenClaw's messages, which have the same form in the plugin's payload and in the database. */
import { asFields, type Fields } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { readPiMessage } from "../pi/records.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import type { Reading } from "../shared/transcripts/source.ts";
import { readShellMessage } from "./shell.ts";

/** A prompt without the time and the channel's details that OpenClaw puts around it. */
export function withoutChannel(prompt: string): string {
  return prompt.replace(/^Context: ⟦openclaw:ctx⟧$[^]*/m, "")
    .replace(/^.* ⟦openclaw:ctx⟧\n(?:```json\n[^]*?\n```$|(?:.+\n?)*)/gm, "").trim()
    .replace(/^\[\w{3} \d{4}-\d\d-\d\d \d\d:\d\d[^\]]*\] */, "");
}

/** Other people in a chat, other agents and OpenClaw itself write in the user's role too. */
function isFromOwner({ provenance, __openclaw }: Fields): boolean {
  return asFields(__openclaw).senderIsOwner !== false &&
    (asFields(provenance).kind ?? "external_user") === "external_user";
}

/**
 * A prompt has one timestamp in the plugin and another in the database. So that both sources give
 * the same entry, a prompt takes the timestamp of its answer, which is `next`.
 */
export function readMessage(message: Fields, next: Fields | undefined, jobs: Fields): Reading {
  if (message.role !== "user") {
    const time = { at: parseTime(message.timestamp) };
    return readShellMessage(message, time, jobs) ?? readPiMessage(message, time);
  }
  const at = parseTime((next?.role === "assistant" ? next : message).timestamp);
  const content = withoutChannel(textOf(message.content));
  return isFromOwner(message) ? readPiMessage({ role: "user", content }, { at }) : [];
}
