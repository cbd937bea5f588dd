/** The plugin contract that opencode and Kilo share. The payloads are our own plugin's. */
import { asFields, firstText } from "../../system/json.ts";
import type { Artifact } from "../shared/install/artifact.ts";
import type { Dialect } from "../shared/hooks/dialect.ts";
import { plainReply, ROOMY } from "../shared/hooks/replies.ts";
import type { Site } from "../host.ts";
import { existing, mcpEntry, ownFile } from "../shared/install/artifact_builders.ts";
import { readOpencodeMessages } from "./messages.ts";

export const opencodeDialect: Dialect = {
  read(payload) {
    const turns = readOpencodeMessages(payload.messages, asFields(payload.info));
    if (!turns) throw new Error("The plugin's messages are in a format that is not recognised");
    const asked = turns.findLast((turn) => turn.type === "user");
    const prompt = asked && "text" in asked ? asked.text : firstText(payload.prompt);
    const parent = firstText(payload.parent);
    return { turns, prompt, turn: asked?.id, background: !!parent, parent };
  },
  injects: ["session-start", "subagent-start", "prompt", "post-tool"],
  reply: plainReply,
  refuses: true,
  cap: ROOMY,
};

/** The plugin and the MCP entry. `folder` holds the plugins, and `config` lacks its extension. */
export function opencodeArtifacts(
  { server }: Site,
  host: string,
  folder: string,
  config: string,
): Artifact[] {
  const entry = {
    type: "local",
    command: [server.command, ...server.args],
    environment: server.env,
  };
  const path = existing(`${config}.json`, `${config}.jsonc`);
  return [
    ownFile("hooks", `${folder}/plugins/carryover.js`, {
      template: "opencode-plugin",
      values: { host },
    }),
    mcpEntry(path, "jsonc", entry, "mcp"),
  ];
}
