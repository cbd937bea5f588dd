/** OpenClaw: its folders, and how its hooks speak. */
import type { Environment } from "../../system/environment.ts";
import { asFields, asList, asText, type Fields } from "../../system/json.ts";
import { parseTime } from "../../system/time.ts";
import { plainReply } from "../shared/hooks/replies.ts";
import { movable } from "../shared/install/artifact_builders.ts";
import { textOf } from "../shared/transcripts/blocks.ts";
import { readShellMessage } from "./shell.ts";
import { readPiMessage } from "../pi/records.ts";
import { readAll, type Reading } from "../shared/transcripts/source.ts";
import type { HookHost } from "../host.ts";

export const home = (env: Environment): string => movable(env, "OPENCLAW_STATE_DIR", ".openclaw");

/** A prompt without the time and the channel's details that OpenClaw puts around it. */
function withoutChannel(prompt: string): string {
  return prompt.replace(/^Context: ⟦openclaw:ctx⟧$[^]*/m, "")
    .replace(/^.* ⟦openclaw:ctx⟧\n(?:```json\n[^]*?\n```$|(?:.+\n?)*)/gm, "").trim()
    .replace(/^\[\w{3} \d{4}-\d\d-\d\d \d\d:\d\d[^\]]*\] */, "");
}

/** Other people in a chat, other agents and OpenClaw itself write in the user's role too. */
function isOwners({ provenance, __openclaw }: Fields): boolean {
  return asFields(__openclaw).senderIsOwner !== false &&
    (asFields(provenance).kind ?? "external_user") === "external_user";
}

/**
 * A prompt has one time in the plugin and another in the store. So that both give the same entry, it
 * takes that of its answer, which is `next`.
 */
export function readMessage(message: Fields, next: Fields | undefined, jobs: Fields): Reading {
  if (message.role !== "user") {
    const time = { at: parseTime(message.timestamp) };
    return readShellMessage(message, time, jobs) ?? readPiMessage(message, time);
  }
  const at = parseTime((next?.role === "assistant" ? next : message).timestamp);
  const content = withoutChannel(textOf(message.content));
  return isOwners(message) ? readPiMessage({ role: "user", content }, { at }) : [];
}

export const openclawHooks: HookHost = {
  id: "openclaw",
  name: "OpenClaw",
  folders: (env) => [home(env)],
  shell: { variables: ["OPENCLAW_SHELL"] },
  dialect: {
    read(payload) {
      const messages = asList(payload.messages).map(asFields);
      const jobs = {};
      const turns = readAll(
        [...messages.entries()],
        ([at, one]) => readMessage(one, messages[at + 1], jobs),
      );
      if (!turns) throw new Error("The plugin's messages are in a format that is not recognised");
      return {
        // Only the end of a turn says who wrote its prompt, so a prompt is not captured before.
        turns: turns.length > 0 ? turns : [{ type: "about" }],
        prompt: withoutChannel(asText(payload.prompt)) || undefined,
        // A heartbeat or a scheduled job is nobody's conversation.
        idle: /^(?:heartbeat|cron|memory)$/.test(asText(payload.trigger)),
        background: /:subagent:/.test(asText(payload.session_key)),
      };
    },
    injects: ["session-start", "prompt"],
    reply: plainReply,
    cap: 20_000,
  },
  storesSessionsInDatabase: true,
};
