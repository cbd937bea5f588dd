/** Google Antigravity: its folders, and how its hooks speak. */
import { type Environment, pathFromUri } from "../../system/environment.ts";
import { asTexts, firstText } from "../../system/json.ts";
import { existing, inFolder } from "../shared/folders.ts";
import type { HookHost } from "../host.ts";

export const stores = (env: Environment): string[] =>
  inFolder(`${env.home}/.gemini`, "antigravity", "antigravity-ide", "antigravity-cli");

/** `transcript.jsonl` is a shortened copy. */
export const preferFull = (path: string): string =>
  existing(path, path.replace(/transcript\.jsonl$/, "transcript_full.jsonl"));

export const antigravityHooks: HookHost = {
  id: "antigravity",
  name: "Google Antigravity",
  aliases: ["google"],
  folders: (env) => [...stores(env), `${env.home}/.gemini/config`],
  shell: { variables: ["ANTIGRAVITY_AGENT"] },
  dialect: {
    read: (payload) => {
      const transcript = firstText(payload.transcriptPath);
      const roots = asTexts(payload.workspacePaths).map(pathFromUri);
      return {
        session: firstText(payload.conversationId),
        // The hook itself starts in the folder that holds hooks.json.
        folders: roots.length > 0 ? roots : [firstText(payload.cwd)],
        window: true,
        transcript: transcript && preferFull(transcript),
        // It fires before every call to the model; only the first of a turn follows a prompt.
        prompt: payload.invocationNum ? undefined : firstText(payload.lastUserInput),
      };
    },
    example: (session, folder) => ({ conversationId: session, workspacePaths: [folder] }),
    injects: ["session-start", "prompt"],
    lateBrief: ["prompt"],
    reply: ({ forModel }) =>
      JSON.stringify(
        forModel ? { injectSteps: [{ systemMessage: { systemMessage: forModel } }] } : {},
      ),
    cap: 12_000,
    resumeKeepsBrief: true,
    compaction: "transcript",
  },
};
