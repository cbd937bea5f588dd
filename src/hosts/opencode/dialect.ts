/** The hook dialect that opencode and Kilo share. The payloads come from carryover's own plugin. */
import { asFields, firstText } from "../../system/json.ts";
import type { Dialect } from "../shared/hooks/dialect.ts";
import { DEFAULT_MAX_CONTEXT_BYTES, plainReply } from "../shared/hooks/replies.ts";
import { readOpencodeMessages } from "./messages.ts";

export const opencodeDialect: Dialect = {
  readPayload(payload) {
    const turns = readOpencodeMessages(payload.messages, asFields(payload.info));
    if (!turns) throw new Error("The plugin's messages are in a format that is not recognised");
    const lastPrompt = turns.findLast((turn) => turn.type === "user");
    const prompt = lastPrompt && "text" in lastPrompt ? lastPrompt.text : firstText(payload.prompt);
    const parent = firstText(payload.parent);
    return { turns, prompt, turn: lastPrompt?.id, background: !!parent, parent };
  },
  contextEvents: ["session-start", "subagent-start", "prompt", "post-tool"],
  reply: plainReply,
  canRefuseCommand: true,
  maxContextBytes: DEFAULT_MAX_CONTEXT_BYTES,
};
