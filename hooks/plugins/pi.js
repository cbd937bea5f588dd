// The carryover extension for Pi: adds the brief and reminders, and triggers capture after each
// turn.

import { callHook, clipOutput } from "./bridge.js";

const EDITING_TOOLS = ["edit", "write"];

const commandOf = ({ toolCallId, input }) => ({
  tool_name: "bash",
  tool_use_id: toolCallId,
  tool_input: { command: input.command },
});

export default function carryover(pi) {
  // Reusing the brief until the context is reset keeps the provider's prompt cache valid.
  let brief;
  const call = (event, { cwd, sessionManager }, fields) =>
    callHook("pi", event, {
      session_id: sessionManager.getSessionId(),
      transcript_path: sessionManager.getSessionFile(),
      cwd,
      ...fields,
    });
  const forgetBrief = () => void (brief = undefined);
  const capture = (event) => async (_, context) => void await call(event, context);

  // Older versions of Pi fire `session_switch` when the session changes.
  for (const event of ["session_start", "session_switch", "session_compact"]) {
    pi.on(event, forgetBrief);
  }
  pi.on("before_agent_start", async ({ prompt, systemPrompt }, context) => {
    // The extension runs twice when it is installed for both the user and the project.
    if (/^<carryover-brief>$/m.test(systemPrompt)) return undefined;
    brief ||= await call("session-start", context, { source: "load" });
    const content = await call("prompt", context, { prompt });
    return {
      ...brief && { systemPrompt: `${systemPrompt}\n\n${brief}` },
      ...content && { message: { customType: "carryover", content, display: false } },
    };
  });
  pi.on("tool_call", async (event, context) => {
    const reason = event.toolName === "bash" && await call("pre-tool", context, commandOf(event));
    return reason ? { block: true, reason } : undefined;
  });
  // Before a tool runs, only a refusal reaches the model. Reminders are therefore added to the
  // tool's result.
  pi.on("tool_result", async (event, context) => {
    const { toolName, input, content, isError } = event;
    const outputText = () => clipOutput(content.map(({ text }) => text ?? "").join("\n"));
    const text = toolName === "bash"
      ? await call("post-tool", context, {
        ...commandOf(event),
        tool_response: { output: outputText(), is_error: isError },
      })
      : EDITING_TOOLS.includes(toolName) &&
        await call("pre-tool", context, { tool_name: toolName, tool_input: { path: input.path } });
    return text ? { content: [...content, { type: "text", text }] } : undefined;
  });
  pi.on("agent_end", capture("stop"));
  pi.on("session_shutdown", capture("session-end"));
}
