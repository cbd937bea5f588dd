import { asText } from "../../system/json.ts";
import { keyReply, ROOMY } from "../shared/hooks/replies.ts";
import { copilotArtifacts, copilotHome } from "./family.ts";
import { addHost } from "../host.ts";
import { inFolder } from "../shared/install/artifact_builders.ts";
import {
  locksHooks,
  offInLayers,
  systemFolder,
  whereverStarted,
} from "../shared/install/hook_switches.ts";
import { besideCopilot } from "../shared/transcripts/beside.ts";
import { readCopilotRecord } from "./transcript.ts";
import { shellStatus } from "./shell.ts";
import { filesIn } from "../shared/transcripts/source.ts";

addHost({
  id: "copilot",
  name: "GitHub Copilot CLI",
  tier: "hook",
  tested: "1.0.102",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  mcp: {
    instructions: "no",
    roots: "no",
    client: /^copilot-cli/,
    sessionVariable: "COPILOT_AGENT_SESSION_ID",
  },
  folders: (env) => [copilotHome(env)],
  program: "copilot",
  withPrompt: (prompt) => ["copilot", "-i", prompt],
  shell: { variables: ["COPILOT_CLI"] },
  artifacts: copilotArtifacts,
  steps: { hooks: "A repository's hooks run only once you have trusted its folder in Copilot." },
  gates(site, read) {
    const managed = `${
      systemFolder(site.env, {
        linux: "/etc/github-copilot",
        darwin: "/Library/Application Support/GitHubCopilot",
        windows: ["ProgramFiles", "GitHubCopilot"],
      })
    }/managed-settings.json`;
    const policy = read(managed, "jsonc");
    return [
      ...whereverStarted(site, (start) =>
        offInLayers(
          [
            `${copilotHome(site.env)}/settings.json`,
            ...inFolder(`${start}/.claude`, "settings.json", "settings.local.json"),
            ...inFolder(`${start}/.github/copilot`, "settings.json", "settings.local.json"),
          ],
          "disableAllHooks",
          (path) => read(path, "jsonc").disableAllHooks,
        )),
      ...["allowManagedHooksOnly", "strictPluginOnlyCustomization"]
        .flatMap((key) => offInLayers([managed], key, () => locksHooks(policy[key]))),
    ];
  },
  dialect: {
    claims: (payload, registered) =>
      registered === "claude" && "timestamp" in payload &&
      (!payload.transcript_path || /session-state/.test(asText(payload.transcript_path))),
    borrows: { from: ["claude"], variable: "COPILOT_CLI" },
    // The first prompt overlaps sessionStart, and only one hook's context survives a prompt, so
    // that event brings the brief only after a compaction has dropped it.
    injects: ["session-start", "subagent-start", "prompt", "post-tool"],
    ending(failed, output) {
      const { ending } = shellStatus(output);
      if (typeof ending === "string") return { unfinished: true };
      return { ...ending, failed: failed || ending.failed };
    },
    reply: keyReply("additionalContext"),
    cap: ROOMY,
    compaction: "pre-compact",
  },
  transcripts: {
    form: "lines",
    find: (env) => filesIn(`${copilotHome(env)}/session-state`, /\/events\.jsonl$/),
    locate: (env, session) => `${copilotHome(env)}/session-state/${session}/events.jsonl`,
    beside: besideCopilot,
    read: readCopilotRecord,
  },
});
