import type { Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { exists, readText } from "../../system/files.ts";
import { asFields, firstText, parseJson } from "../../system/json.ts";
import type { Artifact } from "../shared/install/artifact.ts";
import { keyReply, ROOMY } from "../shared/hooks/replies.ts";
import { addHost, type Site } from "../host.ts";
import { mcpEntry, movable, ruleBlock, skills, skip } from "../shared/install/artifact_builders.ts";
import { commonNames, sharedHooks } from "../shared/install/hook_registration.ts";
import { voidedBy } from "../shared/install/invalid_settings.ts";

/** The variable moves its servers and conversations, but not its hooks. */
const home = (env: Environment): string => movable(env, "OPENHANDS_PERSISTENCE_DIR", ".openhands");
const plain = (event: string): string => event.replaceAll("_", "").toLowerCase();
const KNOWN = /^(?:session(?:start|end)|userpromptsubmit|stop|(?:pre|post)tooluse)$/;

function hooks(site: Site): Artifact[] {
  const path = `${site.root}/.openhands/hooks.json`;
  const personal = `${site.env.home}/.openhands/hooks.json`;
  if (site.local && !exists(path) && exists(personal)) {
    return [skip("hooks", `a new ${path} would hide ${personal}`)];
  }
  // The file may or may not have the wrapper, and one event in two spellings fails all of it.
  const file = asFields(parseJson(attempt(() => readText(path)) ?? ""));
  const wrapped = "hooks" in file || Object.keys(file).length === 0;
  const keys = Object.keys(wrapped ? asFields(file.hooks) : file);
  const events = Object.fromEntries(
    Object.entries(commonNames("prompt", "post-tool", "stop", "session-end")).map((
      [event, name],
    ) => [
      event,
      keys.find((key) => plain(key) === plain(name)) ?? name,
    ]),
  );
  return sharedHooks(site, { host: "openhands", events }, path, "json", wrapped ? ["hooks"] : []);
}

addHost({
  id: "openhands",
  name: "OpenHands",
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", client: /^openhands/i },
  folders: (env) => [...new Set([home(env), `${env.home}/.openhands`])],
  program: "openhands",
  // Its agent works on a terminal, where AI_AGENT does not count unless it is listed.
  shell: { variables: ["AI_AGENT=openhands"] },
  artifacts: (site) => [
    ...hooks(site),
    site.local
      ? skip("mcp", "OpenHands reads MCP servers from the home folder only")
      : mcpEntry(`${home(site.env)}/mcp.json`, "json", site.server),
    site.local
      ? ruleBlock(`${site.root}/AGENTS.md`)
      : skip("rules", "OpenHands reads rule files from the project only"),
    ...skills(site),
  ],
  steps: { hooks: "Container and cloud sessions need carryover inside their sandbox." },
  voids(site, read) {
    const path = `${site.root}/.openhands/hooks.json`;
    const file = read(path, "json");
    const events = Object.keys(asFields(file.hooks ?? file));
    return voidedBy(
      path,
      events.flatMap((event, at) =>
        !KNOWN.test(plain(event))
          ? `of the unknown event "${event}"`
          : events.slice(0, at).filter((other) => plain(other) === plain(event))
            .map((other) => `"${other}" and "${event}" are one event`)
      ),
    );
  },
  dialect: {
    read: ({ working_dir, cwd }, _event, { variables }) => ({
      folders: [firstText(working_dir, cwd, variables.OPENHANDS_PROJECT_DIR)],
    }),
    example: (session, folder) => ({ session_id: session, working_dir: folder }),
    injects: ["prompt"],
    lateBrief: ["prompt"],
    reply: keyReply("additionalContext"),
    cap: ROOMY,
  },
});
