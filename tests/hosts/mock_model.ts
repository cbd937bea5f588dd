/** A model on loopback that speaks four APIs, follows a script, and keeps every request. */

const events = (items) =>
  new Response(
    items.map((item) =>
      `${item.type ? `event: ${item.type}\n` : ""}data: ${
        typeof item === "string" ? item : JSON.stringify(item)
      }\n\n`
    ).join(""),
    {
      headers: { "content-type": "text/event-stream" },
    },
  );

function anthropic({ text, tool, input }, id) {
  const usage = { input_tokens: 10, output_tokens: 1 };
  return events([
    {
      type: "message_start",
      message: {
        id: `msg_${id}`,
        type: "message",
        role: "assistant",
        model: "mock",
        content: [],
        usage,
      },
    },
    {
      type: "content_block_start",
      index: 0,
      content_block: tool
        ? { type: "tool_use", id: `toolu_${id}`, name: tool, input: {} }
        : { type: "text", text: "" },
    },
    {
      type: "content_block_delta",
      index: 0,
      delta: tool
        ? { type: "input_json_delta", partial_json: JSON.stringify(input) }
        : { type: "text_delta", text },
    },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ]);
}

function responses({ text, tool, input, namespace }, id) {
  const call = typeof input === "string"
    ? { type: "custom_tool_call", input }
    : { type: "function_call", namespace, arguments: JSON.stringify(input) };
  const item = tool ? { ...call, call_id: `call_${id}`, name: tool } : {
    type: "message",
    role: "assistant",
    id: `msg_${id}`,
    content: [{ type: "output_text", text }],
  };
  return events([
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    {
      type: "response.completed",
      response: { id, usage: { input_tokens: 10, output_tokens: 1, total_tokens: 11 } },
    },
  ]);
}

function chat({ text, tool, input }, id, { stream }) {
  const calls = tool &&
    [{
      index: 0,
      id: `call_${id}`,
      type: "function",
      function: { name: tool, arguments: JSON.stringify(input) },
    }];
  const message = { role: "assistant", content: text ?? "", tool_calls: calls };
  const finish_reason = tool ? "tool_calls" : "stop";
  const base = {
    id,
    model: "mock",
    created: 1,
    usage: { prompt_tokens: 10, completion_tokens: 1, total_tokens: 11 },
  };
  if (!stream) {
    return Response.json({
      ...base,
      object: "chat.completion",
      choices: [{ index: 0, message, finish_reason }],
    });
  }
  const chunk = (choice) => ({
    ...base,
    object: "chat.completion.chunk",
    choices: [{ index: 0, ...choice }],
  });
  // Continue takes a chunk that has a usage for the last one.
  const first = { ...chunk({ delta: message }), usage: undefined };
  return events([first, chunk({ delta: {}, finish_reason }), "[DONE]"]);
}

function gemini({ text, tool, input }, _id, _body, path) {
  const reply = {
    candidates: [{
      content: {
        role: "model",
        parts: [tool ? { functionCall: { name: tool, args: input } } : { text }],
      },
      finishReason: "STOP",
    }],
  };
  return path.includes("stream") ? events([reply]) : Response.json(reply);
}

const ROUTES = [[/\/messages$/, anthropic], [/\/responses$/, responses], [
  /\/chat\/completions$/,
  chat,
], [/enerateContent$/, gemini]];

export function startModel() {
  const model = { url: "", requests: [], steps: [], close: () => server.shutdown() };
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname } = new URL(request.url);
    const answer = ROUTES.find(([pattern]) => pattern.test(pathname))?.[1];
    if (!answer) return new Response("{}", { status: 404 });
    const text = await request.text();
    const body = JSON.parse(text);
    // A request without tools is the host's own, such as one for a title.
    const isTurn = body.tools?.length > 0 || answer === responses;
    if (isTurn) model.requests.push(text);
    const next = (isTurn && model.steps.shift()) || { text: "Done." };
    // A step may depend on the request, for an id that the host has made up.
    const step = typeof next === "function" ? await next(text) : next;
    return step.status
      ? Response.json(step.body, { status: step.status })
      : answer(step, crypto.randomUUID().slice(0, 8), body, pathname);
  });
  model.url = `http://127.0.0.1:${server.addr.port}`;
  return model;
}
