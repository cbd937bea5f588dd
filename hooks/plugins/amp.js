// The carryover plugin for Amp: adds the brief to prompts, and sends each finished turn to be
// captured.

import { callHook, clipOutput, process } from "./bridge.js";

function parseIfJson(value) {
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

/**
 * Converts a tool's result to the shape that most hosts use. Only the output of commands and errors
 * is included.
 */
function toToolResult({ toolUseID, status, output, run }) {
  const value = parseIfJson(output ?? run?.result ?? run?.error?.message) ?? "";
  const text = typeof value === "string" ? value : `${value.output ?? ""}`;
  const code = value.exitCode ?? /<exitCode>(-?\d+)<\/exitCode>/.exec(text)?.[1];
  const state = status ?? run?.status;
  const commandOutput = clipOutput(/<output>([^]*)<\/output>/.exec(text)?.[1] ?? text);
  const isStopped = /^(?:cancel|reject)/.test(state);
  return {
    type: "tool_result",
    tool_use_id: toolUseID,
    is_error: isStopped || state === "error" || !!Number(code),
    exit_code: isStopped ? undefined : code,
    content: isStopped ? "aborted" : code === undefined && state !== "error" ? "" : commandOutput,
  };
}

/**
 * Returns the agent's text and tool results in a message. The user's prompt was captured when it
 * was sent.
 */
function agentMessagesOf(message) {
  if (message.role === "assistant") return [message];
  const blocks = [message.content].flat().filter((block) => block?.type === "tool_result");
  return blocks.length > 0
    ? [{ role: "tool", id: message.id, content: blocks.map(toToolResult) }]
    : [];
}

// One process serves many threads, so every call names its thread.
export default function carryover(amp) {
  const call = (event, source, context, fields) => {
    const id = source.thread?.id ?? context?.thread?.id;
    const root = amp.system?.workspaceRoot;
    return callHook("amp", event, {
      session_id: id,
      // A plugin installed in the home folder runs in that folder. Amp builds without `amp.system`
      // ran it in the workspace.
      cwd: amp.system ? root && `${root}` : process.cwd(),
      turn_id: `${source.id}`,
      ...fields,
    });
  };
  // `session.start` cannot add context, so the brief is added to the first prompt.
  amp.on("agent.start", async (event, context) => {
    const content = await call("prompt", event, context, { prompt: event.message });
    return content ? { message: { content, display: false } } : {};
  });
  amp.on("agent.end", async (event, context) => {
    await call("stop", event, context, {
      messages: (event.messages ?? []).flatMap(agentMessagesOf),
    });
  });
}
