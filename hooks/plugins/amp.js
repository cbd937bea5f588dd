import { callHook, process } from "./bridge.js";

// One process serves many threads, so every call names its own.
export default function carryover(amp) {
  const call = (event, source, context, more) => {
    const id = source.thread?.id ?? context?.thread?.id;
    return callHook("amp", event, {
      session_id: id,
      cwd: process.cwd(),
      turn_id: `${source.id}`,
      ...more,
    });
  };
  // `session.start` cannot inject, so the first prompt brings the brief.
  amp.on("agent.start", async (event, context) => {
    const content = await call("prompt", event, context, { prompt: event.message });
    return content ? { message: { content, display: false } } : {};
  });
  amp.on("agent.end", async (event, context) => {
    const messages = (event.messages ?? []).filter(({ role }) => role === "assistant");
    await call("stop", event, context, { messages });
  });
}
