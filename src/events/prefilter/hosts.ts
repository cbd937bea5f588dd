/** Whose tool hooks the bridge may answer by itself. Before a tool, that is every host's. */
import { HOOK_HOSTS } from "../../hosts/hooks.ts";
import type { HookHost } from "../../hosts/host.ts";
import { hasTranscripts } from "../../hosts/transcripts.ts";

/** Whether the hook after a tool may have to bring the brief. */
function isBriefedAfterTool({ dialect }: HookHost): boolean {
  return !!dialect?.injects.includes("post-tool") &&
    !!(dialect.lateBrief?.includes("post-tool") || dialect.compaction);
}

/** A host without a transcript file, or with one that lacks results, is captured from its payloads. */
export function isGatedAfterTool(host: HookHost): boolean {
  return hasTranscripts(host) && !host.storesSessionsInDatabase && !host.dialect?.resultsByHook &&
    !isBriefedAfterTool(host);
}

/** What the bridge's template asks for. */
export function gateSettings(): Record<string, string> {
  const borrowers = HOOK_HOSTS.filter((host) => !isGatedAfterTool(host))
    .flatMap(({ dialect }) => dialect?.borrows?.variable ?? []);
  return {
    gatedAfterTool: HOOK_HOSTS.filter(isGatedAfterTool).map(({ id }) => id).join(" "),
    borrowerVariables: borrowers.map((variable) => `\${${variable}:-}`).join(""),
  };
}
