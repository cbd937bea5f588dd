import { once } from "node:events";
import { createServer, request } from "node:http";
import { startServer } from "../support/mcp.ts";
import { must, NODE, onBothBuilds, tool } from "../support/tools.ts";
import { includes } from "../support/world.ts";

// The suite's other server scenarios call fixture tools, prompts and resources of its own.
const SCENARIOS = [
  "server-initialize",
  "ping",
  "tools-list",
  "prompts-list",
  "server-sse-multiple-streams",
  "dns-rebinding-protection",
];

onBothBuilds(
  "the HTTP front passes the MCP conformance scenarios that apply to any server",
  async (world) => {
    // The suite sends no token, and calls from the origin of the address that it is given.
    const server = await startServer(world, { flags: ["--allow-host", "127.0.0.1"] });
    const authorization = `Bearer ${world.env.CARRYOVER_TOKEN}`;
    await using proxy = createServer((incoming, outgoing) => {
      const options = { method: incoming.method, headers: { ...incoming.headers, authorization } };
      incoming.pipe(request(server.url + incoming.url, options, (reply) => {
        reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
      }));
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${proxy.address().port}`;
    for (const name of SCENARIOS) {
      const out = await must(world, NODE, [
        tool("conformance"),
        "server",
        "--url",
        `${url}/mcp`,
        "--scenario",
        name,
      ]);
      includes(out, "SUCCESS", " 0 failed");
    }
  },
);
