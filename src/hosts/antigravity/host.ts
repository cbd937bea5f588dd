import { type Environment, pathFromUri } from "../../system/environment.ts";
import { asTexts, firstText, isFields } from "../../system/json.ts";
import type { Artifact } from "../shared/install/artifact.ts";
import { addHost, type Site } from "../host.ts";
import {
  existing,
  inFolder,
  mcpEntry,
  ownFile,
  ruleFile,
  SERVER_NAME,
  skills,
} from "../shared/install/artifact_builders.ts";
import { hookMap } from "../shared/install/hook_registration.ts";
import { readAntigravityStep } from "./transcript.ts";
import { filesIn } from "../shared/transcripts/source.ts";
import { handlersIn, voidedBy } from "../shared/install/invalid_settings.ts";

const stores = (env: Environment): string[] =>
  inFolder(`${env.home}/.gemini`, "antigravity", "antigravity-ide", "antigravity-cli");

/** `transcript.jsonl` is a shortened copy. */
const preferFull = (path: string): string =>
  existing(path, path.replace(/transcript\.jsonl$/, "transcript_full.jsonl"));

const folderOf = ({ local, root }: Site): string =>
  local ? `${root}/.agents` : `${root}/.gemini/config/plugins/carryover`;

function artifacts(site: Site): Artifact[] {
  const hooks = hookMap(site, {
    host: "antigravity",
    events: { "session-start": "SessionStart", "prompt": "PreInvocation", "stop": "Stop" },
    shell: "unquoted",
    flat: true,
  });
  const folder = folderOf(site);
  const rule = ruleFile(`${folder}/rules/carryover.md`, "trigger: always_on");
  if (site.local) {
    return [
      {
        channel: "hooks",
        type: "entry",
        path: `${folder}/hooks.json`,
        format: "json",
        at: [SERVER_NAME],
        value: hooks,
      },
      mcpEntry(`${folder}/mcp_config.json`, "jsonc", site.server),
      rule,
      ...skills(site),
    ];
  }
  return [
    // Without the manifest the folder is ignored, whichever channel is wanted.
    ...(["hooks", "mcp", "skills"] as const)
      .map((channel) => ownFile(channel, `${folder}/plugin.json`, { json: { name: SERVER_NAME } })),
    ownFile("hooks", `${folder}/hooks.json`, { json: { [SERVER_NAME]: hooks } }),
    ownFile("mcp", `${folder}/mcp_config.json`, {
      json: { mcpServers: { [SERVER_NAME]: site.server } },
    }),
    rule,
    ...skills(site, `${folder}/skills`),
  ];
}

addHost({
  id: "antigravity",
  name: "Google Antigravity",
  aliases: ["google"],
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", client: /^antigravity/ },
  folders: (env) => [...stores(env), `${env.home}/.gemini/config`],
  program: "agy",
  shell: { variables: ["ANTIGRAVITY_AGENT"] },
  artifacts,
  voids(site, read) {
    const path = `${folderOf(site)}/hooks.json`;
    return voidedBy(
      path,
      Object.entries(read(path, "json")).flatMap(([name, events]) =>
        !isFields(events)
          ? `"${name}" at its top is not a set of hooks`
          : handlersIn(events).filter(({ timeout = 0 }) => !Number.isInteger(timeout))
            .map(() => `a timeout under "${name}" is not a whole number`)
      ),
    );
  },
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
  transcripts: {
    form: "lines",
    find: (env) => [
      ...new Set(
        stores(env).flatMap((store) => filesIn(`${store}/brain`, /\/transcript(?:_full)?\.jsonl$/))
          .map(preferFull),
      ),
    ],
    describe: (path) => ({ session: /\/brain\/([^/]+)\//.exec(path)?.[1] }),
    read: readAntigravityStep,
  },
});
