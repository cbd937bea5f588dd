import type { Environment } from "../../system/environment.ts";
import { commonReply, ROOMY } from "../shared/hooks/replies.ts";
import { extensionArtifacts, SHELL_TOOL } from "../gemini/family.ts";
import { addHost, NODE_PROCESSES } from "../host.ts";
import { movable, ruleFile, skills } from "../shared/install/artifact_builders.ts";
import { AFTER_FAILURE, commonNames } from "../shared/install/hook_registration.ts";
import { geminiLayers, offInLayers, whereverStarted } from "../shared/install/hook_switches.ts";
import { readQwenRecord } from "./transcript.ts";
import { filesIn } from "../shared/transcripts/source.ts";

const home = (env: Environment): string => movable(env, "QWEN_HOME", ".qwen");
const runtime = (env: Environment): string => env.variables.QWEN_RUNTIME_DIR || home(env);

addHost({
  id: "qwen",
  name: "Qwen Code",
  tier: "hook",
  tested: "0.24.4",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  mcp: {
    instructions: "yes",
    roots: "yes",
    client: /^qwen-cli/,
    sessionVariable: "QWEN_CODE_SESSION_ID",
  },
  folders: (env) => [home(env)],
  program: "qwen",
  withPrompt: (prompt) => ["qwen", "-i", prompt],
  shell: { variables: ["QWEN_CODE"], processes: NODE_PROCESSES },
  artifacts: (site) => [
    ...extensionArtifacts(site, home(site.env), {
      host: "qwen",
      events: commonNames(
        "session-start",
        "subagent-start",
        "prompt",
        "pre-tool",
        "post-tool",
        "stop",
        "pre-compact",
        "session-end",
      ),
      also: { "post-tool": AFTER_FAILURE },
      matchers: { "pre-tool": "^(edit|write_file)$", "post-tool": `^${SHELL_TOOL}$` },
      beforeCommands: `^${SHELL_TOOL}$`,
    }, { ...site.server, alwaysLoadTools: true }),
    ...site.local ? [ruleFile(`${site.root}/.qwen/rules/carryover.md`)] : [],
    ...skills(site),
  ],
  gates: (site, read) =>
    whereverStarted(site, (start) => {
      const files = geminiLayers(site.env, "Qwen Code", home(site.env), `${start}/.qwen`);
      return offInLayers(files, "disableAllHooks", (path) => read(path, "jsonc").disableAllHooks);
    }),
  dialect: {
    read: ({ prompt, tool_name }, event) => ({
      // The prompt event fires again, empty, after every round of tools.
      idle: event === "prompt" && !prompt,
      discarded: event === "pre-tool" && tool_name === SHELL_TOOL,
    }),
    injects: ["session-start", "subagent-start", "prompt", "pre-tool", "post-tool"],
    reply: commonReply,
    notices: true,
    blocks: true,
    refuses: true,
    ending: (failed) => ({ endedWell: !failed }),
    cap: ROOMY,
    lateTranscript: true,
  },
  transcripts: {
    form: "lines",
    find: (env) => filesIn(`${runtime(env)}/projects`, /\/chats\/[^/]+\.jsonl$/),
    read: readQwenRecord,
  },
});
