import { basename } from "pathe";
import { type Environment, pathFromUri } from "../../system/environment.ts";
import { exists, listNames } from "../../system/files.ts";
import { asTexts, firstText } from "../../system/json.ts";
import { jsonOrNothing } from "../shared/hooks/replies.ts";
import { addHost } from "../host.ts";
import { mcpEntry, ruleFile, skills, skip } from "../shared/install/artifact_builders.ts";
import { sharedHooks, TIMEOUT_SECONDS, versionKey } from "../shared/install/hook_registration.ts";
import { cursorWords, readCursorRecord } from "./transcript.ts";
import { filesIn } from "../shared/transcripts/source.ts";

const home = (env: Environment): string => `${env.home}/.cursor`;

/** The transcript that exists, else the likeliest. Builds differ in how they name a project's folder. */
function locate(env: Environment, session: string, folder: string): string | undefined {
  const projects = `${home(env)}/projects`;
  const pathsIn = (slug: string): string[] =>
    [`${session}/${session}`, session].map((name) =>
      `${projects}/${slug}/agent-transcripts/${name}.jsonl`
    );
  const likely = pathsIn(folder.replace(/[^A-Za-z0-9]+/g, "-").replace(/^-/, ""));
  return likely.find(exists) ?? listNames(projects).flatMap(pathsIn).find(exists) ?? likely[0];
}

addHost({
  id: "cursor",
  name: "Cursor",
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "partly", roots: "yes", client: /^cursor/i },
  folders: (env) => [home(env)],
  program: "cursor-agent",
  shell: { variables: ["CURSOR_AGENT"] },
  artifacts: (site) => [
    versionKey(`${site.root}/.cursor/hooks.json`),
    ...sharedHooks(site, {
      host: "cursor",
      events: {
        "session-start": "sessionStart",
        "prompt": "beforeSubmitPrompt",
        "post-tool": "postToolUse",
        "stop": "stop",
        "pre-compact": "preCompact",
        "session-end": "sessionEnd",
      },
      // Transcripts hold no results, and may lack an answer.
      also: { "post-tool": "postToolUseFailure", "stop": "afterAgentResponse" },
      flat: true,
      handler: (command, event) => ({
        command,
        timeout: TIMEOUT_SECONDS,
        ...event === "post-tool" && { matcher: "Shell" },
      }),
    }, `${site.root}/.cursor/hooks.json`),
    mcpEntry(`${site.root}/.cursor/mcp.json`, "json", site.server),
    site.local
      ? ruleFile(`${site.root}/.cursor/rules/carryover.mdc`, "alwaysApply: true")
      : skip("rules", "Cursor is not known to read a rule file in the home folder"),
    ...skills(site),
  ],
  steps: { mcp: "In the IDE, switch a project's server on under Customize > MCPs." },
  dialect: {
    claims: (payload) => "cursor_version" in payload,
    borrows: { from: ["claude"], variable: "CURSOR_VERSION" },
    read: (payload, _event, { variables }) => {
      // User hooks start in ~/.cursor, and the list is empty when no folder is open.
      const roots = asTexts(payload.workspace_roots).map(pathFromUri);
      return {
        session: firstText(payload.conversation_id, payload.session_id),
        folders: "workspace_roots" in payload ? roots : [variables.CURSOR_PROJECT_DIR],
        window: true,
        prompt: cursorWords(firstText(payload.prompt) ?? ""),
        answer: payload.hook_event_name === "afterAgentResponse"
          ? firstText(payload.text)
          : undefined,
        transcript: firstText(payload.transcript_path, variables.CURSOR_TRANSCRIPT_PATH),
        turn: firstText(payload.generation_id),
        background: payload.is_background_agent === true,
      };
    },
    example: (session, folder) => ({
      conversation_id: session,
      cursor_version: "3",
      workspace_roots: [folder],
    }),
    injects: ["session-start", "prompt"],
    lateBrief: ["prompt"],
    reply: ({ forModel }, event) =>
      jsonOrNothing({
        continue: event === "prompt" && forModel ? true : undefined,
        additional_context: forModel,
      }),
    cap: 10_000,
    compaction: "pre-compact",
    lateTranscript: true,
    resultsByHook: true,
  },
  transcripts: {
    form: "lines",
    find: (env) => filesIn(`${home(env)}/projects`, /\/agent-transcripts\/.*\.jsonl$/),
    locate,
    describe: (path) => ({
      session: basename(path, ".jsonl"),
      background: path.includes("/subagents/"),
      parent: /([^/]+)\/subagents\/[^/]+$/.exec(path)?.[1],
    }),
    read: readCursorRecord,
  },
});
