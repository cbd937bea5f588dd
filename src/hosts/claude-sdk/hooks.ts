/** Claude Agent SDK: its folders, and the format of its hook payloads and replies. */
import { commonReply } from "../shared/hooks/replies.ts";
import type { HookHost } from "../host.ts";

export const claudeSdkHooks: HookHost = {
  id: "claude-sdk",
  name: "Claude Agent SDK",
  folders: () => [],
  dialect: {
    contextEvents: ["session-start", "prompt"],
    reply: commonReply,
    maxContextBytes: 10_000,
  },
};
