import type { Environment } from "../../system/environment.ts";
import { exists } from "../../system/files.ts";
import { asFields, firstText } from "../../system/json.ts";
import { SILENT } from "../shared/hooks/replies.ts";
import { addHost } from "../host.ts";
import {
  mcpEntry,
  ruleBlock,
  ruleFile,
  skills,
  skip,
} from "../shared/install/artifact_builders.ts";
import { sharedHooks } from "../shared/install/hook_registration.ts";
import { servesWindows } from "../shared/install/windows_command.ts";
import { filesIn } from "../shared/transcripts/source.ts";
import { readWindsurfStep } from "./transcript.ts";

const home = (env: Environment): string => `${env.home}/.codeium/windsurf`;

addHost({
  id: "windsurf",
  name: "Windsurf Cascade",
  tier: "rules",
  evidence: { hooks: "unverified", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", client: /^windsurf/i },
  folders: (env) => [home(env)],
  shell: { variables: ["WINDSURF_CASCADE_TERMINAL"] },
  artifacts(site) {
    const folder = site.local ? `${site.root}/.windsurf` : home(site.env);
    const rules = exists(`${site.root}/.windsurf/rules`) ? ".windsurf" : ".devin";
    return [
      ...sharedHooks(site, {
        host: "windsurf",
        events: { stop: "post_cascade_response_with_transcript" },
        flat: true,
        handler: (command) => ({
          ...(site.local || !servesWindows(site)) && { command },
          ...servesWindows(site) && { powershell: command },
        }),
      }, `${folder}/hooks.json`),
      site.local
        ? skip("mcp", "Cascade reads MCP servers from the home folder only")
        : mcpEntry(`${folder}/mcp_config.json`, "json", site.server),
      site.local
        ? ruleFile(`${site.root}/${rules}/rules/carryover.md`, "trigger: always_on")
        : ruleBlock(`${folder}/memories/global_rules.md`),
      ...skills(site, `${folder}/skills`),
    ];
  },
  dialect: {
    ...SILENT,
    // The payload names no folder; hooks start at the workspace's root.
    read: ({ trajectory_id, tool_info }, _event, env) => ({
      session: firstText(trajectory_id),
      folders: [firstText(asFields(tool_info).cwd) ?? env.cwd],
      transcript: firstText(asFields(tool_info).transcript_path),
    }),
  },
  transcripts: {
    form: "lines",
    find: (env) => filesIn(`${env.home}/.windsurf/transcripts`, /\.jsonl$/),
    read: readWindsurfStep,
  },
});
