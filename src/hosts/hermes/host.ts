import type { Environment } from "../../system/environment.ts";
import { asFields, firstText } from "../../system/json.ts";
import { keyReply } from "../shared/hooks/replies.ts";
import { readTool } from "../shared/hooks/tool_input.ts";
import { addHost, type Site } from "../host.ts";
import {
  inFolder,
  localAppData,
  mcpEntry,
  movable,
  ruleInWinner,
  skills,
  skip,
} from "../shared/install/artifact_builders.ts";
import { sharedHooks, TIMEOUT_SECONDS } from "../shared/install/hook_registration.ts";

const home = (env: Environment): string =>
  env.platform === "windows" && !env.variables.HERMES_HOME
    ? `${localAppData(env)}/hermes`
    : movable(env, "HERMES_HOME", ".hermes");
const rulesFiles = ({ root }: Site): string[] =>
  inFolder(
    root,
    ".hermes.md",
    "HERMES.md",
    "AGENTS.override.md",
    "AGENTS.md",
    "CLAUDE.md",
    ".cursorrules",
  );

addHost({
  id: "hermes",
  name: "Hermes Agent",
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", client: /^hermes/i },
  folders: (env) => [home(env)],
  program: "hermes",
  shell: { variables: ["HERMES_SESSION_ID"] },
  artifacts: (site) =>
    site.local
      ? [
        skip("hooks", "Hermes has no project-level config"),
        skip("mcp", "Hermes has no project-level config"),
        ruleInWinner(site, rulesFiles(site), `${site.root}/AGENTS.md`),
        skip("skills", "Hermes reads skills from its home folder only"),
      ]
      : [
        ...sharedHooks(
          site,
          {
            host: "hermes",
            events: {
              "prompt": "pre_llm_call",
              "post-tool": "post_tool_call",
              "stop": "post_llm_call",
              "session-end": "on_session_finalize",
            },
            shell: "any",
            flat: true,
            handler: (command) => ({ command, timeout: TIMEOUT_SECONDS }),
          },
          `${home(site.env)}/config.yaml`,
          "yaml",
        ),
        mcpEntry(`${home(site.env)}/config.yaml`, "yaml", site.server, "mcp_servers"),
        skip("rules", "Hermes reads rule files from the project only"),
        ...skills(site, `${home(site.env)}/skills`),
      ],
  firstMatch: (site) => site.local ? [rulesFiles(site)] : [],
  steps: { hooks: "Hermes skips each hook until you approve it: start hermes in a terminal once." },
  extension: {
    root: (env) => `${home(env)}/skills`,
    template: "skill",
    skillsFolder: true,
    citations: false,
  },
  dialect: {
    read(payload) {
      const { user_message, assistant_response, status = "ok", ...extra } = asFields(payload.extra);
      const isGood = status === "ok" || status === "success";
      return {
        prompt: firstText(user_message),
        answer: firstText(assistant_response),
        tool: readTool({
          ...payload,
          tool_use_id: extra.tool_call_id,
          tool_response: extra.result,
          error: isGood ? undefined : firstText(extra.error_message) ?? " ",
          is_interrupt: status === "blocked" || status === "cancelled",
        }),
      };
    },
    injects: ["prompt"],
    lateBrief: ["prompt"],
    reply: keyReply("context"),
    cap: 10_000,
    forgetsEachTurn: true,
  },
});
