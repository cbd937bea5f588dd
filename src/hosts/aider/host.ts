/** Aider: what carryover installs for it, and which features it supports. */
import { homeRelative } from "../../system/environment.ts";
import { skipChannel } from "../shared/install/artifact_builders.ts";
import type { Host } from "../host.ts";
import { aiderHooks } from "./hooks.ts";

export const aiderHost: Host = {
  ...aiderHooks,
  tier: "precomputed",
  evidence: { brief: "docs" },
  mcp: { instructions: "no", roots: "no" },
  program: "aider",
  artifacts: ({ env, root, briefFile }) => [
    !briefFile ? skipChannel("brief", "a brief file belongs to one project: use --scope local") : {
      channel: "brief",
      type: "item",
      path: `${root}/.aider.conf.yml`,
      format: "yaml",
      at: ["read"],
      value: homeRelative(env, briefFile),
    },
    skipChannel("hooks", "Aider has no hooks"),
    skipChannel("mcp", "Aider has no MCP client"),
    skipChannel("skills", "Aider has no skills"),
  ],
};
