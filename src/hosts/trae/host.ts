import type { Environment } from "../../system/environment.ts";
import { exists } from "../../system/files.ts";
import { firstText } from "../../system/json.ts";
import type { Artifact } from "../shared/install/artifact.ts";
import { commonReply, ROOMY } from "../shared/hooks/replies.ts";
import { addHost, type Site } from "../host.ts";
import {
  editorFolder,
  mcpEntry,
  ruleFile,
  skills,
  skip,
} from "../shared/install/artifact_builders.ts";
import { commonNames, sharedHooks, versionKey } from "../shared/install/hook_registration.ts";

/** The international and the Chinese build. Both may be present. */
const builds = (env: Environment): { folder: string; editor: string }[] => [
  { folder: `${env.home}/.trae`, editor: editorFolder(env, "Trae") },
  { folder: `${env.home}/.trae-cn`, editor: editorFolder(env, "Trae CN") },
];

function buildArtifacts(site: Site, folder: string, editor: string): Artifact[] {
  const hooks = { host: "trae", events: commonNames("session-start", "prompt", "stop") };
  return [
    versionKey(`${folder}/hooks.json`),
    ...sharedHooks(site, hooks, `${folder}/hooks.json`),
    mcpEntry(`${editor}/mcp.json`, "json", site.server),
    ...skills(site, `${folder}/skills`),
  ];
}

addHost({
  id: "trae",
  name: "Trae",
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", client: /^trae/i },
  folders: (env) => builds(env).map(({ folder }) => folder),
  shell: { variables: ["TRAE_AI_SHELL_ID"] },
  artifacts(site) {
    const project = `${site.root}/.trae`;
    if (site.local) {
      return [...buildArtifacts(site, project, project), ruleFile(`${project}/rules/carryover.md`)];
    }
    const present = builds(site.env).filter(({ folder }) => exists(folder));
    return [
      ...(present.length > 0 ? present : builds(site.env).slice(0, 1))
        .flatMap(({ folder, editor }) => buildArtifacts(site, folder, editor)),
      skip("rules", "Trae reads rule files from the project only"),
    ];
  },
  steps: { hooks: "Hooks ship switched off: switch them on under Settings > Hooks." },
  dialect: {
    borrows: { from: ["claude"], variable: "TRAE_PROJECT_DIR" },
    read: ({ cwd }, _event, { variables }) => ({
      folders: [firstText(cwd, variables.TRAE_PROJECT_DIR)],
    }),
    injects: ["session-start", "prompt"],
    reply: commonReply,
    cap: ROOMY,
  },
});
