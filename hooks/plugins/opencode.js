import { callHook } from "./bridge.js";

const HOST = "{{host}}";
const LATEST_MESSAGES = 400;

/** A message without the output of its tools, which is large and never kept. */
function lean({ info, parts }) {
  const kept = parts.filter(({ type }) => type === "text" || type === "tool").map((part) => {
    if (!part.state) return part;
    const { status, input, metadata } = part.state;
    return { ...part, state: { status, input, metadata: { exit: metadata?.exit } } };
  });
  return {
    info: { role: info.role, time: info.time, summary: info.summary === true },
    parts: kept,
  };
}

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
  const call = (event, id, more) =>
    callHook(HOST, event, { session_id: id, cwd: directory, parent: parents.get(id), ...more });
  const briefOf = (id) => {
    const event = parents.get(id) ? "subagent-start" : "session-start";
    if (!briefs.has(id)) briefs.set(id, call(event, id, { source: "load" }));
    return briefs.get(id);
  };
  const capture = (event, id) => {
    const job = client.session.messages({ path: { id } })
      .then(({ data }) => call(event, id, { messages: data.slice(-LATEST_MESSAGES).map(lean) }))
      .catch(() => {}).finally(() => pending.delete(job));
    pending.add(job);
    return job;
  };
  return Promise.resolve({
    "experimental.chat.system.transform": guarded(async ({ sessionID }, { system }) => {
      const brief = sessionID && await briefOf(sessionID);
      // The plugin runs twice when it is installed for both the user and the project.
      if (brief && !system.some((text) => /^<carryover-brief>/.test(text))) system.push(brief);
    }),
    "chat.message": guarded(async ({ sessionID }, { message, parts }) => {
      await briefOf(sessionID);
      const text = await call("prompt", sessionID, { messages: [lean({ info: message, parts })] });
      const id = `${parts.at(-1).id}c`;
      if (text) {
        parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
      }
    }),
    "experimental.session.compacting": guarded(({ sessionID }) =>
      capture("pre-compact", sessionID)
    ),
    event: guarded(({ event: { type, properties } }) => {
      if (type === "session.created") parents.set(properties.info.id, properties.info.parentID);
      if (type === "session.compacted") briefs.delete(properties.sessionID);
      if (type === "session.idle") capture("stop", properties.sessionID);
    }),
    dispose: guarded(async () => {
      await Promise.all(pending);
      await Promise.all([...briefs.keys()].slice(-8).map((id) => call("session-end", id)));
    }),
  });
};
