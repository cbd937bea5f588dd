import { callHook, ends } from "./bridge.js";

const HOST = "{{host}}";
const LATEST_MESSAGES = 400;

/** Output is large, so only that of the latest messages is sent. Earlier ones were captured with it. */
const WITH_OUTPUT = 40;

/** How the host's note ends, after the output of a command that timed out or was aborted. */
const HOST_NOTE = /<\/(?:shell_|bash_)?metadata>/;

/** A tool's part with no more of its output than an error line or an answer may come from. */
function leanTool(part, isRecent) {
  const { status, input, metadata, output = "", error } = part.state;
  const exit = metadata?.exit;
  const hasNote = part.tool === "bash" && HOST_NOTE.test(`${output}`.slice(-4000));
  const isTelling = exit || hasNote || part.tool === "question" || (isRecent && exit === 0);
  const printed = isTelling ? ends(`${hasNote ? output : metadata?.output ?? output}`) : undefined;
  return { ...part, state: { status, input, error, output: printed, metadata: { exit } } };
}

function lean({ info: { id, role, time, summary, error }, parts }, isRecent) {
  return {
    info: { id, role, time, summary: summary === true, error: error && { name: error.name } },
    parts: parts.filter(({ type }) => /^(?:text|tool|subtask)$/.test(type))
      .map((part) => part.state ? leanTool(part, isRecent) : part),
  };
}

const toolOf = (tool_use_id, tool_input) => ({ tool_name: "bash", tool_use_id, tool_input });

/** A hook that throws fails the user's turn. */
const guarded = (hook) => async (input, output) => {
  try {
    await hook(input, output);
  } catch {
    // carryover doctor reports a host whose hooks never arrive.
  }
};

// Every export must be a function, or the host rejects the file.
export const Carryover = ({ client, directory }) => {
  const briefs = new Map();
  const parents = new Map();
  const pending = new Set();
  const prompts = new Map();
  let undoing = Promise.resolve();
  const call = (event, id, more) =>
    callHook(HOST, event, { session_id: id, cwd: directory, parent: parents.get(id), ...more });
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
    // A fork's copies are older than the fork.
    const messages = data.filter(({ info }) => !(info.time?.created < time?.created))
      .slice(-LATEST_MESSAGES).map((message, at, all) =>
        lean(message, at >= all.length - WITH_OUTPUT)
      );
    await call(event, id, { messages, info: { title } });
  };
  const capture = (event, id) => track(send(event, id));
  // An undo is final once the host removes the messages, which it does before the next prompt.
  const undo = ({ sessionID, messageID }) => {
    if (!prompts.has(messageID)) return;
    const payload = { messages: [prompts.get(messageID)], info: { revert: { messageID } } };
    undoing = track(undoing.then(() => call("stop", sessionID, payload)));
  };
  return Promise.resolve({
    "experimental.chat.system.transform": guarded(async ({ sessionID }, { system }) => {
      const brief = sessionID && await briefOf(sessionID);
      // The plugin runs twice when it is installed for both the user and the project.
      if (brief && !system.some((text) => /^<carryover-brief>/.test(text))) system.push(brief);
    }),
    "chat.message": guarded(async ({ sessionID }, { message, parts }) => {
      await briefOf(sessionID);
      await undoing;
      prompts.set(message.id, lean({ info: message, parts }));
      if (prompts.size > LATEST_MESSAGES) prompts.delete(prompts.keys().next().value);
      const text = await call("prompt", sessionID, { messages: [prompts.get(message.id)] });
      const id = `${parts.at(-1).id}c`;
      if (text) {
        parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
      }
    }),
    // The one hook that may throw: that is how a command is refused.
    "tool.execute.before": async ({ tool, sessionID, callID }, output) => {
      if (tool !== "bash") return;
      const refusal = await call("pre-tool", sessionID, toolOf(callID, output?.args));
      if (refusal) throw new Error(refusal);
    },
    "tool.execute.after": guarded(async ({ tool, sessionID, callID, args }, result) => {
      if (tool !== "bash") return;
      const tool_response = { output: ends(`${result.output}`), exit_code: result.metadata?.exit };
      const text = await call("post-tool", sessionID, { ...toolOf(callID, args), tool_response });
      if (text) result.output += `\n${text}`;
    }),
    "experimental.session.compacting": guarded(({ sessionID }) =>
      capture("pre-compact", sessionID)
    ),
    event: guarded(({ event: { type, properties } }) => {
      if (type === "session.created") parents.set(properties.info.id, properties.info.parentID);
      if (type === "session.compacted") briefs.delete(properties.sessionID);
      if (type === "message.removed") undo(properties);
      if (type === "session.idle") capture("stop", properties.sessionID);
    }),
    dispose: guarded(async () => {
      await Promise.all(pending);
      await Promise.all([...briefs.keys()].slice(-8).map((id) => call("session-end", id)));
    }),
  });
};
