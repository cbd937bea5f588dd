import { homeRelative } from "../../system/environment.ts";
import { addHost } from "../host.ts";
import { inFolder, skip } from "../shared/install/artifact_builders.ts";

addHost({
  id: "aider",
  name: "Aider",
  tier: "precomputed",
  evidence: { brief: "docs" },
  mcp: { instructions: "no", roots: "no" },
  folders: (env) => inFolder(env.home, ".aider", ".aider.conf.yml"),
  program: "aider",
  shell: { variables: ["OR_APP_NAME=Aider"] },
  artifacts: ({ env, root, briefFile }) => [
    !briefFile ? skip("brief", "a brief file belongs to one project: use --scope local") : {
      channel: "brief",
      type: "item",
      path: `${root}/.aider.conf.yml`,
      format: "yaml",
      at: ["read"],
      value: homeRelative(env, briefFile),
    },
    skip("hooks", "Aider has no hooks"),
    skip("mcp", "Aider has no MCP client"),
    skip("skills", "Aider has no skills"),
  ],
});
