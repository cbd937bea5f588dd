/** Amp: its folders, and the format of its hook payloads and replies. */
import { type Environment, pathFromUri } from "../../system/environment.ts";
import { asFields, asList, asText } from "../../system/json.ts";
import { plainReply, ROOMY } from "../shared/hooks/replies.ts";
import { xdgConfig } from "../shared/folders.ts";
import { readMessage } from "../shared/transcripts/blocks.ts";
import type { HookHost } from "../host.ts";

export const ampHome = (env: Environment): string => `${xdgConfig(env)}/amp`;

export const ampHooks: HookHost = {
  id: "amp",
  name: "Amp",
  folders: (env) => [ampHome(env)],
  shell: { variables: ["AMP_CURRENT_THREAD_ID"] },
  dialect: {
    // Our own plugin sends these payloads. Amp stores threads on its servers, so the plugin
    // includes each turn's messages.
    read: ({ messages, cwd }) => ({
      folders: [cwd ? pathFromUri(asText(cwd)) : undefined],
      cwd: cwd ? pathFromUri(asText(cwd)) : undefined,
      turns: asList(messages).map(asFields).flatMap(({ role, content, id }) =>
        readMessage(role, content, { id: id === undefined ? undefined : asText(id) }) ?? []
      ),
    }),
    injects: ["session-start", "prompt"],
    lateBrief: ["prompt"],
    reply: plainReply,
    cap: ROOMY,
  },
};
