import { callHook, ends, process } from "./bridge.js";

function parsed(value) {
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

/** A tool's result in the shape that most hosts give it. Only a command's output is sent. */
function result({ toolUseID, status, output, run }) {
  const given = parsed(output ?? run?.result ?? run?.error?.message) ?? "";
  const text = typeof given === "string" ? given : `${given.output ?? ""}`;
  const code = given.exitCode ?? /<exitCode>(-?\d+)<\/exitCode>/.exec(text)?.[1];
  const state = status ?? run?.status;
  const printed = ends(/<output>([^]*)<\/output>/.exec(text)?.[1] ?? text);
  const isStopped = /^(?:cancel|reject)/.test(state);
  return {
    type: "tool_result",
    tool_use_id: toolUseID,
    is_error: isStopped || state === "error" || !!Number(code),
    exit_code: isStopped ? undefined : code,
    content: isStopped ? "aborted" : code === undefined && state !== "error" ? "" : printed,
  };
}

/** The agent's side of a message. The prompt was captured when it was sent. */
function agentSide(message) {
  if (message.role === "assistant") return [message];
  const blocks = [message.content].flat().filter((block) => block?.type === "tool_result");
  return blocks.length > 0 ? [{ role: "tool", id: message.id, content: blocks.map(result) }] : [];
}

// One process serves many threads, so every call names its own.
export default function carryover(amp) {
  const call = (event, source, context, more) => {
    const id = source.thread?.id ?? context?.thread?.id;
    const root = amp.system?.workspaceRoot;
    return callHook("amp", event, {
      session_id: id,
      // A plugin in the home folder runs there. Builds before `system` ran it in the workspace.
      cwd: amp.system ? root && `${root}` : process.cwd(),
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
    await call("stop", event, context, { messages: (event.messages ?? []).flatMap(agentSide) });
  });
}
