/** Cursor: its folders, and the format of its hook payloads and replies. */
import { type Environment, pathFromUri } from "../../system/environment.ts";
import { exists, listNames } from "../../system/files.ts";
import { asTexts, firstText } from "../../system/json.ts";
import { jsonOrEmpty } from "../shared/hooks/replies.ts";
import { cursorUserText } from "./records.ts";
import type { HookHost } from "../host.ts";

export const cursorHome = (env: Environment): string => `${env.home}/.cursor`;

/**
 * Returns the path of the session's transcript, or the most likely path if none exists yet.
 * Cursor's builds differ in how they name a project's folder.
 */
function locateTranscript(env: Environment, session: string, folder: string): string | undefined {
  const projects = `${cursorHome(env)}/projects`;
  const pathsIn = (slug: string): string[] =>
    [`${session}/${session}`, session].map((name) =>
      `${projects}/${slug}/agent-transcripts/${name}.jsonl`
    );
  const likelyPaths = pathsIn(folder.replace(/[^A-Za-z0-9]+/g, "-").replace(/^-/, ""));
  return likelyPaths.find(exists) ?? listNames(projects).flatMap(pathsIn).find(exists) ??
    likelyPaths[0];
}

export const cursorHooks: HookHost = {
  id: "cursor",
  name: "Cursor",
  folders: (env) => [cursorHome(env)],
  agentShell: { variables: ["CURSOR_AGENT"] },
  dialect: {
    ownsPayload: (payload) => "cursor_version" in payload,
    runsHooksOf: { from: ["claude"], variable: "CURSOR_VERSION" },
    readPayload: (payload, _event, { variables }) => {
      // Global hooks run in ~/.cursor, so `cwd` is of no use. The list is empty if no folder is
      // open.
      const roots = asTexts(payload.workspace_roots).map(pathFromUri);
      return {
        session: firstText(payload.conversation_id, payload.session_id),
        folders: "workspace_roots" in payload ? roots : [variables.CURSOR_PROJECT_DIR],
        areWindowRoots: true,
        prompt: cursorUserText(firstText(payload.prompt) ?? ""),
        answer: payload.hook_event_name === "afterAgentResponse"
          ? firstText(payload.text)
          : undefined,
        transcript: firstText(payload.transcript_path, variables.CURSOR_TRANSCRIPT_PATH),
        turn: firstText(payload.generation_id),
        background: payload.is_background_agent === true,
      };
    },
    examplePayload: (session, folder) => ({
      conversation_id: session,
      cursor_version: "3",
      workspace_roots: [folder],
    }),
    contextEvents: ["session-start", "prompt"],
    lateBriefEvents: ["prompt"],
    reply: ({ forModel }, event) =>
      jsonOrEmpty({
        continue: event === "prompt" && forModel ? true : undefined,
        additional_context: forModel,
      }),
    maxContextBytes: 10_000,
    compactionSignal: "pre-compact",
    transcriptLagsAtStop: true,
    toolResultsFromHooks: true,
  },
  locateTranscript,
};
