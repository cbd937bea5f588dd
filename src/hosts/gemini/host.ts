import { ownWords } from "../../text/messages/own_words.ts";
import type { Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { readText } from "../../system/files.ts";
import { asFields, asTexts, firstText } from "../../system/json.ts";
import { envelope, ROOMY } from "../shared/hooks/replies.ts";
import { extensionArtifacts, SHELL_TOOL } from "./family.ts";
import { addHost, NODE_PROCESSES } from "../host.ts";
import {
  inFolder,
  movable,
  ruleBlock,
  skills,
  switchedOff,
} from "../shared/install/artifact_builders.ts";
import { type EventNames, TIMEOUT_SECONDS } from "../shared/install/hook_registration.ts";
import {
  geminiLayers,
  negated,
  offInLayers,
  whereverStarted,
} from "../shared/install/hook_switches.ts";
import { readGeminiRecord } from "./transcript.ts";
import { filesIn } from "../shared/transcripts/source.ts";

const home = (env: Environment): string => `${movable(env, "GEMINI_CLI_HOME", "")}/.gemini`;

// PreCompress is left out: it fires, and is awaited, before every request to the model.
const EVENTS: EventNames = {
  "session-start": "SessionStart",
  "prompt": "BeforeAgent",
  "pre-tool": "BeforeTool",
  "post-tool": "AfterTool",
  "stop": "AfterAgent",
  "session-end": "SessionEnd",
};

addHost({
  id: "gemini",
  name: "Gemini CLI",
  tier: "hook",
  tested: "0.72.0",
  evidence: { hooks: "wire", mcp: "wire", rules: "wire", skills: "wire" },
  mcp: { instructions: "partly", roots: "yes", client: /^gemini-cli/ },
  // The folder itself may be Antigravity's.
  folders: (env) => inFolder(home(env), "settings.json", "tmp", "extensions"),
  program: "gemini",
  withPrompt: (prompt) => ["gemini", "-i", prompt],
  shell: { variables: ["GEMINI_CLI"], processes: NODE_PROCESSES },
  artifacts: (site) => [
    ...extensionArtifacts(site, home(site.env), {
      host: "gemini",
      events: EVENTS,
      // The first prompt brings the brief. Headless, SessionStart would put it in front of the
      // prompt, and a resumed session then loses that whole message.
      matchers: {
        "session-start": "clear",
        "pre-tool": `^${SHELL_TOOL}$`,
        "post-tool": `^${SHELL_TOOL}$`,
      },
      handler: (command) => ({
        type: "command",
        name: "carryover",
        command,
        timeout: TIMEOUT_SECONDS * 1000,
      }),
    }, site.server),
    ...site.local ? [ruleBlock(`${site.root}/GEMINI.md`)] : [],
    ...skills(site),
  ],
  steps: { mcp: "Trust the folder in Gemini CLI; headless runs offer MCP tools only with --yolo." },
  gates: (site, read) =>
    whereverStarted(site, (start) => {
      const files = geminiLayers(site.env, "Gemini Cli", home(site.env), `${start}/.gemini`);
      const config = (path: string) => asFields(read(path, "jsonc").hooksConfig);
      return [
        ...offInLayers(
          files,
          "hooksConfig.enabled = false",
          (path) => negated(config(path).enabled),
        ),
        // The lists of all files are joined.
        ...switchedOff(
          files,
          '"carryover" under hooksConfig.disabled',
          (path) => asTexts(config(path).disabled).includes("carryover"),
        ),
      ];
    }),
  dialect: {
    read: ({ source, trigger, prompt }, event) => ({
      prompt: ownWords(firstText(prompt) ?? "").trim(),
      discarded: event === "session-start" && source === "clear",
      idle: event === "pre-compact" && trigger === "auto",
      // On resume it names a stub that is about to be deleted.
      ...event === "session-start" && source === "resume" && { transcript: undefined },
    }),
    injects: ["session-start", "prompt", "post-tool"],
    lateBrief: ["prompt"],
    reply: (output, event) =>
      output.refusal
        ? JSON.stringify({ decision: "deny", reason: output.refusal })
        : envelope(output, EVENTS[event] ?? ""),
    notices: true,
    refuses: true,
    cap: ROOMY,
    compaction: "transcript",
  },
  transcripts: {
    form: "lines",
    find: (env) => filesIn(`${home(env)}/tmp`, /\/chats\/.*\.jsonl$/),
    describe: (path) => ({
      cwd: attempt(() => readText(`${path.split("/chats/")[0]}/.project_root`))?.trim(),
      parent: /\/chats\/([^/]+)\/[^/]+$/.exec(path)?.[1],
    }),
    read: readGeminiRecord,
  },
});
