import type { Environment } from "../../system/environment.ts";
import { exists } from "../../system/files.ts";
import type { Artifact } from "../shared/install/artifact.ts";
import { addHost, type Site } from "../host.ts";
import {
  editorFolder,
  mcpEntry,
  ruleFile,
  skills,
  skip,
} from "../shared/install/artifact_builders.ts";

const stores = (env: Environment): string[] =>
  ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"]
    .map((editor) => `${editorFolder(env, editor)}/globalStorage/rooveterinaryinc.roo-cline`);

function mcp({ local, root, env, server }: Site): Artifact[] {
  if (local) return [mcpEntry(`${root}/.roo/mcp.json`, "json", server)];
  const present = stores(env).filter(exists);
  if (present.length === 0) return [skip("mcp", "no editor here has run Roo Code yet")];
  return present.map((store) => mcpEntry(`${store}/settings/mcp_settings.json`, "json", server));
}

addHost({
  id: "roo",
  name: "Roo Code",
  tier: "rules",
  evidence: { mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "no", client: /^(?:roo|zoo)/i },
  folders: (env) => [`${env.home}/.roo`, ...stores(env)],
  shell: { variables: ["ROO_ACTIVE"] },
  artifacts: (site) => [
    skip("hooks", "Roo Code has no hooks"),
    ...mcp(site),
    ruleFile(`${site.root}/.roo/rules/carryover.md`),
    ...skills(site, `${site.root}/.roo/skills`),
  ],
});
