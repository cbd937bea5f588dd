/** Whose tool hooks the bridge may answer by itself. Before a tool, that is every host's. */
import { HOSTS } from "../../hosts/catalog.ts";
import type { Host } from "../../hosts/host.ts";

/** Whether the hook after a tool may have to bring the brief. */
function isBriefedAfterTool({ dialect }: Host): boolean {
  return !!dialect?.injects.includes("post-tool") &&
    !!(dialect.lateBrief?.includes("post-tool") || dialect.compaction);
}

/** A host without a transcript file, or with one that lacks results, is captured from its payloads. */
export function isGatedAfterTool(host: Host): boolean {
  const form = host.transcripts?.form;
  return form !== undefined && form !== "database" && !host.dialect?.resultsByHook &&
    !isBriefedAfterTool(host);
}

/** What the bridge's template asks for. */
export function gateSettings(): Record<string, string> {
  const borrowers = HOSTS.filter((host) => !isGatedAfterTool(host))
    .flatMap(({ dialect }) => dialect?.borrows?.variable ?? []);
  return {
    gatedAfterTool: HOSTS.filter(isGatedAfterTool).map(({ id }) => id).join(" "),
    borrowerVariables: borrowers.map((variable) => `\${${variable}:-}`).join(""),
  };
}
