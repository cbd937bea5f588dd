/** MCP clients: the official one, and a server to point it at. */
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { inputOf } from "./streams.ts";

async function connected(transport, { name = "test", modern = false, roots } = {}) {
  const options = {
    capabilities: roots ? { roots: {} } : {},
    ...modern && { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  };
  const client = new Client({ name, version: "1" }, options);
  if (roots) client.setRequestHandler("roots/list", roots);
  await client.connect(transport);
  const call = async (tool, args = {}, more = {}) => {
    const { content, isError, structuredContent } = await client.callTool({
      name: tool,
      arguments: args,
      ...more,
    });
    return {
      text: content.map(({ text }) => text).join(""),
      isError: !!isError,
      structuredContent,
    };
  };
  return { client, call };
}

/** The SDK's stdio transport would add this machine's own HOME and PATH, so the world starts the server. */
export function stdioClient(world, options = {}) {
  const child = world.start(world.executable, ["mcp"], {
    cwd: options.cwd,
    env: options.env,
    stderr: "null",
  });
  const { send, next, close } = inputOf(child);
  const transport = {
    send,
    close,
    start() {
      (async () => {
        for (;;) await next().then((message) => transport.onmessage(message));
      })().catch(() => transport.onclose?.());
      return Promise.resolve();
    },
  };
  return connected(transport, options);
}

export function httpClient(url, options = {}) {
  const requestInit = options.token && { headers: { authorization: `Bearer ${options.token}` } };
  return connected(
    new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }),
    options,
  );
}

export async function startServer(world, { port = 0, env, flags = [] } = {}) {
  const child = world.start(
    world.executable,
    ["serve", "--listen", `127.0.0.1:${port}`, ...flags],
    { env },
  );
  const url = /http:\S+/.exec(await inputOf(child).line())[0];
  return {
    url,
    port: Number(new URL(url).port),
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return child.status;
    },
  };
}
