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
    const { url } = await startServer(world);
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
