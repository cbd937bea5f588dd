/** Claude Agent SDK: its folders, and how its hooks speak. */
import { commonReply } from "../shared/hooks/replies.ts";
import type { HookHost } from "../host.ts";

export const claudeSdkHooks: HookHost = {
  id: "claude-sdk",
  name: "Claude Agent SDK",
  folders: () => [],
  dialect: { injects: ["session-start", "prompt"], reply: commonReply, cap: 10_000 },
};
