// The carryover plugin for Cline: supplies the brief as a rule, and calls the hooks for prompts and
// shell commands.

import { existsSync } from "node:fs";
import { callHook, homedir, INSTALLED_HOME, process } from "./bridge.js";

/**
 * Whether this is the project's copy and the user has a copy too. Cline runs both, so this copy
 * does nothing.
 */
function isSecondCopy() {
  const userFolder = process.env.CLINE_DIR || `${homedir()}/.cline`;
  return !INSTALLED_HOME && existsSync(`${userFolder}/plugins/carryover.js`);
}

let session;
let brief;
const call = (event, fields) => callHook("cline", event, { ...session, ...fields });
const briefOnce = () => brief ??= call("session-start", { source: "load" });
const isShell = ({ toolCall }) => session && toolCall?.toolName === "run_commands";
const toolOf = ({ toolCall, input }) => ({
  id: toolCall.toolCallId,
  name: toolCall.toolName,
  input,
});

export default {
  name: "carryover",
  manifest: { capabilities: ["rules", "hooks"] },
  setup(api, context) {
    if (isSecondCopy()) return;
    session = { session_id: context.session?.sessionId, cwd: context.cwd };
    brief = undefined;
    api.registerRule({ id: "carryover", content: briefOnce });
  },
  hooks: {
    async beforeRun({ snapshot }) {
      const last = snapshot?.messages?.at(-1);
      if (!session || last?.role !== "user" || !Array.isArray(last.content)) return undefined;
      await briefOnce();
      const prompt = last.content.map(({ text }) => text ?? "").join("\n");
      const appendContext = await call("prompt", { prompt, prompt_id: last.id });
      return appendContext ? { appendContext } : undefined;
    },
    async beforeTool(event) {
      const reason = isShell(event) && await call("pre-tool", { tool_call: toolOf(event) });
      return reason ? { skip: true, reason } : undefined;
    },
    async afterTool(event) {
      if (!isShell(event)) return undefined;
      const tool_result = { ...toolOf(event), output: event.result?.output };
      const appendContext = await call("post-tool", { tool_result });
      return appendContext ? { appendContext } : undefined;
    },
  },
};
