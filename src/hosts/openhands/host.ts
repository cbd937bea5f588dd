/** OpenHands: the files that `install` writes, and the features that the host supports. */
import { attempt } from "../../system/errors.ts";
import { exists, readText } from "../../system/files.ts";
import { asFields, parseJson } from "../../system/json.ts";
import type { Artifact } from "../shared/install/artifact.ts";
import type { Host, Site } from "../host.ts";
import { mcpEntry, ruleBlock, skills, skip } from "../shared/install/artifact_builders.ts";
import { commonNames } from "../shared/hooks/event_names.ts";
import { sharedHooks } from "../shared/install/hook_registration.ts";
import { voidedBy } from "../shared/install/invalid_settings.ts";
import { home, openhandsHooks } from "./hooks.ts";

const plain = (event: string): string => event.replaceAll("_", "").toLowerCase();
const KNOWN = /^(?:session(?:start|end)|userpromptsubmit|stop|(?:pre|post)tooluse)$/;

function hooks(site: Site): Artifact[] {
  const path = `${site.root}/.openhands/hooks.json`;
  const personal = `${site.env.home}/.openhands/hooks.json`;
  if (site.local && !exists(path) && exists(personal)) {
    return [skip("hooks", `a new ${path} would hide ${personal}`)];
  }
  // The events may be at the top level or under a `hooks` key. Reuse the file's spelling of each
  // event, because OpenHands rejects the whole file if it has both `Stop` and `stop`.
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

export const openhandsHost: Host = {
  ...openhandsHooks,
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", client: /^openhands/i },
  program: "openhands",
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
};
