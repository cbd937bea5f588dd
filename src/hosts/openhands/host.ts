/** OpenHands: the files that `install` writes, and the features that the host supports. */
import { attempt } from "../../system/errors.ts";
import { exists, readText } from "../../system/files.ts";
import { asFields, parseJson } from "../../system/json.ts";
import type { Artifact } from "../shared/install/artifact.ts";
import type { Host, Site } from "../host.ts";
import {
  mcpEntry,
  ruleBlock,
  skillArtifacts,
  skipChannel,
} from "../shared/install/artifact_builders.ts";
import { commonEventNames } from "../shared/hooks/event_names.ts";
import { hooksInSharedFile } from "../shared/install/hook_registration.ts";
import { ignoredFileBlockers } from "../shared/install/invalid_settings.ts";
import { openhandsHome, openhandsHooks } from "./hooks.ts";

const normalizeEventName = (event: string): string => event.replaceAll("_", "").toLowerCase();
const VALID_EVENT_NAMES = /^(?:session(?:start|end)|userpromptsubmit|stop|(?:pre|post)tooluse)$/;

function hookArtifacts(site: Site): Artifact[] {
  const path = `${site.root}/.openhands/hooks.json`;
  const userHooksPath = `${site.env.home}/.openhands/hooks.json`;
  if (site.local && !exists(path) && exists(userHooksPath)) {
    return [skipChannel("hooks", `a new ${path} would hide ${userHooksPath}`)];
  }
  // The events may be at the top level or under a `hooks` key. Reuse the file's spelling of each
  // event, because OpenHands rejects the whole file if it has both `Stop` and `stop`.
  const file = asFields(parseJson(attempt(() => readText(path)) ?? ""));
  const hasHooksKey = "hooks" in file || Object.keys(file).length === 0;
  const keys = Object.keys(hasHooksKey ? asFields(file.hooks) : file);
  const events = Object.fromEntries(
    Object.entries(commonEventNames("prompt", "post-tool", "stop", "session-end")).map((
      [event, name],
    ) => [
      event,
      keys.find((key) => normalizeEventName(key) === normalizeEventName(name)) ?? name,
    ]),
  );
  return hooksInSharedFile(
    site,
    { host: "openhands", events },
    path,
    "json",
    hasHooksKey ? ["hooks"] : [],
  );
}

export const openhandsHost: Host = {
  ...openhandsHooks,
  tier: "hook",
  evidence: { hooks: "docs", mcp: "docs", rules: "docs", skills: "docs" },
  mcp: { instructions: "unknown", roots: "unknown", clientNamePattern: /^openhands/i },
  program: "openhands",
  artifacts: (site) => [
    ...hookArtifacts(site),
    site.local
      ? skipChannel("mcp", "OpenHands reads MCP servers from the home folder only")
      : mcpEntry(`${openhandsHome(site.env)}/mcp.json`, "json", site.server),
    site.local
      ? ruleBlock(`${site.root}/AGENTS.md`)
      : skipChannel("rules", "OpenHands reads rule files from the project only"),
    ...skillArtifacts(site),
  ],
  manualSteps: { hooks: "Container and cloud sessions need carryover inside their sandbox." },
  configErrors(site, read) {
    const path = `${site.root}/.openhands/hooks.json`;
    const file = read(path, "json");
    const events = Object.keys(asFields(file.hooks ?? file));
    return ignoredFileBlockers(
      path,
      events.flatMap((event, index) =>
        !VALID_EVENT_NAMES.test(normalizeEventName(event))
          ? `of the unknown event "${event}"`
          : events.slice(0, index).filter((other) =>
            normalizeEventName(other) === normalizeEventName(event)
          )
            .map((other) => `"${other}" and "${event}" name the same event`)
      ),
    );
  },
};
