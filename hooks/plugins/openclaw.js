import { callHook } from "./bridge.js";

const MOST_SESSIONS = 200;
const LATEST_MESSAGES = 400;
const OUTPUT_CHARACTERS = 4000;

/** What the result of a command, or of a poll, says of how the command ended. */
function endingIn(details) {
  const { status, sessionId, exitCode, exitSignal, exitReason, timedOut, sessions } = details ?? {};
  const listed = Array.isArray(sessions) ? sessions.map(endingIn) : undefined;
  return { status, sessionId, exitCode, exitSignal, exitReason, timedOut, sessions: listed };
}

/** A message without its pictures, its reasoning and most of a tool's output. */
function lean({ role, content, timestamp, provenance, __openclaw, ...result }) {
  const { toolCallId, toolName, isError, details } = result;
  const cut = (text) => role === "toolResult" ? text?.slice(-OUTPUT_CHARACTERS) : text;
  const kept = Array.isArray(content)
    ? content.filter(({ type }) => type === "text" || type === "toolCall")
      .map((part) => ({ ...part, text: cut(part.text) }))
    : content;
  const outcome = { toolCallId, toolName, isError, details: endingIn(details) };
  return { role, content: kept, timestamp, ...outcome, provenance, __openclaw };
}

export default {
  id: "carryover",
  register(api) {
    // One process serves many sessions. One brief for each keeps the provider's prompt cache valid.
    const briefs = new Map();
    const call = (event, { sessionId, sessionKey, workspaceDir, trigger }, more) =>
      callHook("openclaw", event, {
        session_id: sessionId,
        session_key: sessionKey,
        cwd: workspaceDir,
        trigger,
        ...more,
      });

    api.on("before_prompt_build", async ({ prompt, currentUserMessage }, context) => {
      const { sessionId } = context;
      const brief = briefs.get(sessionId) ||
        await call("session-start", context, { source: "load" });
      briefs.set(sessionId, brief);
      if (briefs.size > MOST_SESSIONS) briefs.delete(briefs.keys().next().value);
      const recalled = await call("prompt", context, { prompt: currentUserMessage ?? prompt });
      return { appendSystemContext: brief || undefined, prependContext: recalled || undefined };
    });
    api.on("after_compaction", (_, { sessionId }) => void briefs.delete(sessionId));
    api.on("agent_end", async ({ messages = [] }, context) => {
      await call("stop", context, { messages: messages.slice(-LATEST_MESSAGES).map(lean) });
    });
  },
};
