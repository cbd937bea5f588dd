// The carryover plugin for OpenCode and its forks: adds the brief and reminders, and sends messages
// to be captured.

import { callHook, clipOutput } from "./bridge.js";

const HOST = "{{host}}";
const MAX_MESSAGES = 400;

/**
 * Successful output is sent only for this many recent messages. Older messages were already
 * captured with theirs.
 */
const MESSAGES_WITH_OUTPUT = 40;

/**
 * Matches the end of the note that the host appends to the output of a timed-out or aborted
 * command.
 */
const HOST_NOTE = /<\/(?:shell_|bash_)?metadata>/;

/**
 * Trims a tool part. The output is kept only if it may contain an error line or the user's answer.
 */
function trimToolPart(part, isRecent) {
  const { status, input, metadata, output = "", error } = part.state;
  const exit = metadata?.exit;
  const hasNote = part.tool === "bash" && HOST_NOTE.test(`${output}`.slice(-4000));
  const needsOutput = exit || hasNote || part.tool === "question" || (isRecent && exit === 0);
  const keptOutput = needsOutput
    ? clipOutput(`${hasNote ? output : metadata?.output ?? output}`)
    : undefined;
  return { ...part, state: { status, input, error, output: keptOutput, metadata: { exit } } };
}

function trimMessage({ info: { id, role, time, summary, error }, parts }, isRecent) {
  return {
    info: { id, role, time, summary: summary === true, error: error && { name: error.name } },
    parts: parts.filter(({ type }) => /^(?:text|tool|subtask)$/.test(type))
      .map((part) => part.state ? trimToolPart(part, isRecent) : part),
  };
}

const toolOf = (tool_use_id, tool_input) => ({ tool_name: "bash", tool_use_id, tool_input });

/** Wraps a hook so that it never throws, which would fail the user's turn. */
const ignoringErrors = (hook) => async (input, output) => {
  try {
    await hook(input, output);
  } catch {
    // Ignored: `carryover doctor` reports a host whose hooks never arrive.
  }
};

// Every export must be a function, or the host rejects the file.
export const Carryover = ({ client, directory }) => {
  const briefs = new Map();
  const parents = new Map();
  const pending = new Set();
  const prompts = new Map();
  let pendingUndo = Promise.resolve();
  const call = (event, id, fields) =>
    callHook(HOST, event, { session_id: id, cwd: directory, parent: parents.get(id), ...fields });
  const briefOf = (id) => {
    const event = parents.get(id) ? "subagent-start" : "session-start";
    if (!briefs.has(id)) briefs.set(id, call(event, id, { source: "load" }));
    return briefs.get(id);
  };
  const track = (work) => {
    const job = work.catch(() => {}).finally(() => pending.delete(job));
    pending.add(job);
    return job;
  };
  const send = async (event, id) => {
    const path = { id };
    const [{ data }, session] = await Promise.all([
      client.session.messages({ path }),
      Promise.resolve().then(() => client.session.get({ path })).catch(() => ({})),
    ]);
    const { title, time } = session.data ?? {};
    // Skip the messages that a fork copied from its parent. They are older than the fork.
    const messages = data.filter(({ info }) => !(info.time?.created < time?.created))
      .slice(-MAX_MESSAGES).map((message, index, all) =>
        trimMessage(message, index >= all.length - MESSAGES_WITH_OUTPUT)
      );
    await call(event, id, { messages, info: { title } });
  };
  const capture = (event, id) => track(send(event, id));
  // An undo is final once the host removes the messages, which it does before the next prompt.
  const undo = ({ sessionID, messageID }) => {
    if (!prompts.has(messageID)) return;
    const payload = { messages: [prompts.get(messageID)], info: { revert: { messageID } } };
    pendingUndo = track(pendingUndo.then(() => call("stop", sessionID, payload)));
  };
  return Promise.resolve({
    "experimental.chat.system.transform": ignoringErrors(async ({ sessionID }, { system }) => {
      const brief = sessionID && await briefOf(sessionID);
      // The plugin runs twice when it is installed for both the user and the project.
      if (brief && !system.some((text) => /^<carryover-brief>/.test(text))) system.push(brief);
    }),
    "chat.message": ignoringErrors(async ({ sessionID }, { message, parts }) => {
      await briefOf(sessionID);
      await pendingUndo;
      prompts.set(message.id, trimMessage({ info: message, parts }));
      if (prompts.size > MAX_MESSAGES) prompts.delete(prompts.keys().next().value);
      const text = await call("prompt", sessionID, { messages: [prompts.get(message.id)] });
      const id = `${parts.at(-1).id}c`;
      if (text) {
        parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
      }
    }),
    // This is the only hook that may throw, because throwing is how a command is refused.
    "tool.execute.before": async ({ tool, sessionID, callID }, output) => {
      if (tool !== "bash") return;
      const refusal = await call("pre-tool", sessionID, toolOf(callID, output?.args));
      if (refusal) throw new Error(refusal);
    },
    "tool.execute.after": ignoringErrors(async ({ tool, sessionID, callID, args }, result) => {
      if (tool !== "bash") return;
      const tool_response = {
        output: clipOutput(`${result.output}`),
        exit_code: result.metadata?.exit,
      };
      const text = await call("post-tool", sessionID, { ...toolOf(callID, args), tool_response });
      if (text) result.output += `\n${text}`;
    }),
    "experimental.session.compacting": ignoringErrors(({ sessionID }) =>
      capture("pre-compact", sessionID)
    ),
    event: ignoringErrors(({ event: { type, properties } }) => {
      if (type === "session.created") parents.set(properties.info.id, properties.info.parentID);
      if (type === "session.compacted") briefs.delete(properties.sessionID);
      if (type === "message.removed") undo(properties);
      if (type === "session.idle") capture("stop", properties.sessionID);
    }),
    dispose: ignoringErrors(async () => {
      await Promise.all(pending);
      await Promise.all([...briefs.keys()].slice(-8).map((id) => call("session-end", id)));
    }),
  });
};
