import { basename } from "pathe";
import { asText } from "../../system/json.ts";
import { jsonOrNothing, ROOMY } from "../shared/hooks/replies.ts";
import { copilotArtifacts } from "../copilot/family.ts";
import { addHost } from "../host.ts";
import { editorFolder, mcpEntry } from "../shared/install/artifact_builders.ts";
import { commonName } from "../shared/install/hook_registration.ts";
import { userFolders, VS_CODES, workspaceStorages } from "../shared/history/editors.ts";
import { negated, offInLayers, projectTop } from "../shared/install/hook_switches.ts";
import { readCopilotRecord } from "../copilot/transcript.ts";
import { filesIn } from "../shared/transcripts/source.ts";
import { isTerminalNotice } from "./terminal_notice.ts";

addHost({
  id: "vscode",
  name: "VS Code with Copilot",
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "yes", client: /^Visual Studio Code/ },
  folders: (env) => [editorFolder(env, "Code")],
  shell: { variables: ["COPILOT_AGENT", "AI_AGENT=github_copilot_vscode_agent"] },
  artifacts: (site) => [
    ...copilotArtifacts(site),
    mcpEntry(
      `${site.local ? `${site.root}/.vscode` : editorFolder(site.env, "Code")}/mcp.json`,
      "jsonc",
      { type: "stdio", ...site.server },
      "servers",
    ),
  ],
  steps: { mcp: "Trust the carryover server when VS Code asks." },
  gates: (site, read) =>
    offInLayers(
      [
        `${editorFolder(site.env, "Code")}/settings.json`,
        `${projectTop(site)}/.vscode/settings.json`,
      ],
      '"chat.useHooks": false',
      (path) => negated(read(path, "jsonc")["chat.useHooks"]),
    ),
  dialect: {
    // The editor's own agent reads the hook file that is registered for Copilot CLI.
    claims: (payload, registered, { variables }) =>
      registered === "copilot" && !variables.COPILOT_CLI &&
      ("hookEventName" in payload ||
        ("transcript_path" in payload && !/session-state/.test(asText(payload.transcript_path)))),
    read: ({ prompt }) => isTerminalNotice(asText(prompt)) ? { prompt: undefined } : {},
    injects: ["session-start", "subagent-start", "prompt"],
    // Its two agents want different keys from one file.
    reply: ({ forModel }, event) =>
      jsonOrNothing({
        additionalContext: forModel,
        hookSpecificOutput: forModel &&
          { hookEventName: commonName(event), additionalContext: forModel },
      }),
    cap: ROOMY,
    compaction: "pre-compact",
  },
  transcripts: {
    form: "lines",
    find: (env) =>
      userFolders(env, VS_CODES).flatMap(workspaceStorages)
        .flatMap((storage) => filesIn(`${storage}/GitHub.copilot-chat/transcripts`, /\.jsonl$/)),
    describe: (path) => ({ session: basename(path, ".jsonl") }),
    read: (...given: Parameters<typeof readCopilotRecord>) =>
      readCopilotRecord(...given)?.filter((turn) =>
        turn.type !== "user" || !isTerminalNotice(turn.text)
      ),
  },
});
