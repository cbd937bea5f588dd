/** OpenClaw: the host's folders, and the format of its hook payloads and replies. */
import type { Environment } from "../../system/environment.ts";
import { asFields, asList, asText } from "../../system/json.ts";
import { plainReply } from "../shared/hooks/replies.ts";
import { folderFromVariable } from "../shared/folders.ts";
import { readAll } from "../shared/transcripts/reader.ts";
import type { HookHost } from "../host.ts";
import { readOpenclawMessage, stripChannelMetadata } from "./messages.ts";

export const openclawHome = (env: Environment): string =>
  folderFromVariable(env, "OPENCLAW_STATE_DIR", ".openclaw");

export const openclawHooks: HookHost = {
  id: "openclaw",
  name: "OpenClaw",
  folders: (env) => [openclawHome(env)],
  agentShell: { variables: ["OPENCLAW_SHELL"] },
  dialect: {
    readPayload(payload) {
      const messages = asList(payload.messages).map(asFields);
      const jobs = {};
      const turns = readAll(
        [...messages.entries()],
        ([index, message]) => readOpenclawMessage(message, messages[index + 1], jobs),
      );
      if (!turns) throw new Error("The plugin's messages are in a format that is not recognised");
      return {
        // A prompt's author is known only at the end of the turn. Always returning a turn keeps the
        // prompt from being captured before then.
        turns: turns.length > 0 ? turns : [{ type: "about" }],
        prompt: stripChannelMetadata(asText(payload.prompt)) || undefined,
        // Ignore heartbeats and scheduled jobs, which are not conversations with the user.
        shouldSkip: /^(?:heartbeat|cron|memory)$/.test(asText(payload.trigger)),
        background: /:subagent:/.test(asText(payload.session_key)),
      };
    },
    contextEvents: ["session-start", "prompt"],
    reply: plainReply,
    maxContextBytes: 20_000,
  },
  storesSessionsInDatabase: true,
};
