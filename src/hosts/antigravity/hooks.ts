/** Google Antigravity: its folders, and the format of its hook payloads and replies. */
import { type Environment, pathFromUri } from "../../system/environment.ts";
import { asTexts, firstText } from "../../system/json.ts";
import { pathsInFolder, preferIfExists } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const antigravityDataFolders = (env: Environment): string[] =>
  pathsInFolder(`${env.home}/.gemini`, "antigravity", "antigravity-ide", "antigravity-cli");

/**
 * Returns the path of `transcript_full.jsonl` if it exists. `transcript.jsonl` is a shortened copy.
 */
export const preferFullTranscript = (path: string): string =>
  preferIfExists(path, path.replace(/transcript\.jsonl$/, "transcript_full.jsonl"));

export const antigravityHooks: HookHost = {
  id: "antigravity",
  name: "Google Antigravity",
  aliases: ["google"],
  folders: (env) => [...antigravityDataFolders(env), `${env.home}/.gemini/config`],
  agentShell: { variables: ["ANTIGRAVITY_AGENT"] },
  dialect: {
    readPayload: (payload) => {
      const transcript = firstText(payload.transcriptPath);
      const roots = asTexts(payload.workspacePaths).map(pathFromUri);
      return {
        session: firstText(payload.conversationId),
        // The hook process starts in the folder that holds hooks.json, so its own cwd is of no use.
        folders: roots.length > 0 ? roots : [firstText(payload.cwd)],
        areWindowRoots: true,
        transcript: transcript && preferFullTranscript(transcript),
        // This event fires before every model call, and only a turn's first call follows a prompt.
        prompt: payload.invocationNum ? undefined : firstText(payload.lastUserInput),
      };
    },
    examplePayload: (session, folder) => ({ conversationId: session, workspacePaths: [folder] }),
    contextEvents: ["session-start", "prompt"],
    lateBriefEvents: ["prompt"],
    reply: ({ forModel }) =>
      JSON.stringify(
        forModel ? { injectSteps: [{ systemMessage: { systemMessage: forModel } }] } : {},
      ),
    maxContextBytes: 12_000,
    resumeKeepsBrief: true,
    compactionSignal: "transcript",
  },
};
