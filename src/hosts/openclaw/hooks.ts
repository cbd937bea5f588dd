/** OpenClaw: its folders, and how its hooks speak. */
import type { Environment } from "../../system/environment.ts";
import { asFields, asList, asText } from "../../system/json.ts";
import { plainReply } from "../shared/hooks/replies.ts";
import { movable } from "../shared/folders.ts";
import { readAll } from "../shared/transcripts/source.ts";
import type { HookHost } from "../host.ts";
import { readMessage, withoutChannel } from "./messages.ts";

export const home = (env: Environment): string => movable(env, "OPENCLAW_STATE_DIR", ".openclaw");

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
