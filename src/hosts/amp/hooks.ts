/** Amp: its folders, and the format of its hook payloads and replies. */
import { type Environment, pathFromUri } from "../../system/environment.ts";
import { asFields, asList, asText } from "../../system/json.ts";
import { DEFAULT_MAX_CONTEXT_BYTES, plainReply } from "../shared/hooks/replies.ts";
import { xdgConfig } from "../shared/folders.ts";
import { readBlockMessage } from "../shared/transcripts/blocks.ts";
import type { HookHost } from "../host.ts";

export const ampHome = (env: Environment): string => `${xdgConfig(env)}/amp`;

export const ampHooks: HookHost = {
  id: "amp",
  name: "Amp",
  folders: (env) => [ampHome(env)],
  agentShell: { variables: ["AMP_CURRENT_THREAD_ID"] },
  dialect: {
    // Our own plugin sends these payloads. Amp stores threads on its servers, so the plugin
    // includes each turn's messages.
    readPayload: ({ messages, cwd }) => ({
      folders: [cwd ? pathFromUri(asText(cwd)) : undefined],
      cwd: cwd ? pathFromUri(asText(cwd)) : undefined,
      turns: asList(messages).map(asFields).flatMap(({ role, content, id }) =>
        readBlockMessage(role, content, { id: id === undefined ? undefined : asText(id) }) ?? []
      ),
    }),
    contextEvents: ["session-start", "prompt"],
    lateBriefEvents: ["prompt"],
    reply: plainReply,
    maxContextBytes: DEFAULT_MAX_CONTEXT_BYTES,
  },
};
