// The carryover plugin for OpenClaw: adds the brief to prompts, and sends each finished turn to be
// captured.

import { callHook } from "./bridge.js";

const MAX_SESSIONS = 200;
const MAX_MESSAGES = 400;
const MAX_OUTPUT_CHARACTERS = 4000;

/** Picks the fields that say how a command ended, from the result of the command or of a poll. */
function exitDetails(details) {
  const { status, sessionId, exitCode, exitSignal, exitReason, timedOut, sessions } = details ?? {};
  const listed = Array.isArray(sessions) ? sessions.map(exitDetails) : undefined;
  return { status, sessionId, exitCode, exitSignal, exitReason, timedOut, sessions: listed };
}

/** Returns a message without images, reasoning and most of a tool's output. */
function trimMessage({ role, content, timestamp, provenance, __openclaw, ...result }) {
  const { toolCallId, toolName, isError, details } = result;
  const trimOutput = (text) => role === "toolResult" ? text?.slice(-MAX_OUTPUT_CHARACTERS) : text;
  const trimmedContent = Array.isArray(content)
    ? content.filter(({ type }) => type === "text" || type === "toolCall")
      .map((part) => ({ ...part, text: trimOutput(part.text) }))
    : content;
  const outcome = { toolCallId, toolName, isError, details: exitDetails(details) };
  return { role, content: trimmedContent, timestamp, ...outcome, provenance, __openclaw };
}

export default {
  id: "carryover",
  register(api) {
    // One process serves many sessions. Reusing each session's brief keeps the provider's prompt
    // cache valid.
    const briefs = new Map();
    const call = (event, { sessionId, sessionKey, workspaceDir, trigger }, fields) =>
      callHook("openclaw", event, {
        session_id: sessionId,
        session_key: sessionKey,
        cwd: workspaceDir,
        trigger,
        ...fields,
      });

    api.on("before_prompt_build", async ({ prompt, currentUserMessage }, context) => {
      const { sessionId } = context;
      const brief = briefs.get(sessionId) ||
        await call("session-start", context, { source: "load" });
      briefs.set(sessionId, brief);
      if (briefs.size > MAX_SESSIONS) briefs.delete(briefs.keys().next().value);
      const recalled = await call("prompt", context, { prompt: currentUserMessage ?? prompt });
      return { appendSystemContext: brief || undefined, prependContext: recalled || undefined };
    });
    api.on("after_compaction", (_, { sessionId }) => void briefs.delete(sessionId));
    api.on("agent_end", async ({ messages = [] }, context) => {
      await call("stop", context, { messages: messages.slice(-MAX_MESSAGES).map(trimMessage) });
    });
  },
};
