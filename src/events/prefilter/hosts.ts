/**
 * Decides which hosts' post-tool hooks the prefilter (see `word_lists.ts`) may skip. Pre-tool hooks
 * are prefiltered for every host.
 */
import { HOOK_HOSTS } from "../../hosts/hooks.ts";
import type { HookHost } from "../../hosts/host.ts";
import { hasTranscripts } from "../../hosts/transcripts.ts";

/** Whether the host's post-tool hook may have to deliver the brief. */
function isBriefedAfterTool({ dialect }: HookHost): boolean {
  return !!dialect?.contextEvents.includes("post-tool") &&
    !!(dialect.lateBriefEvents?.includes("post-tool") || dialect.compactionSignal);
}

/**
 * Whether the host's post-tool hook may be skipped. It may not if it delivers the brief, or if
 * capture needs its payload because there is no transcript file with tool results.
 */
export function isPrefilteredAfterTool(host: HookHost): boolean {
  return hasTranscripts(host) && !host.storesSessionsInDatabase &&
    !host.dialect?.toolResultsFromHooks &&
    !isBriefedAfterTool(host);
}

/**
 * Returns the prefilter's values for the placeholders in `hooks/carryover-hook.sh`. A borrower is a
 * host that runs another host's hooks, and is recognised by an environment variable.
 */
export function prefilterTemplateValues(): Record<string, string> {
  const borrowers = HOOK_HOSTS.filter((host) => !isPrefilteredAfterTool(host))
    .flatMap(({ dialect }) => dialect?.runsHooksOf?.variable ?? []);
  return {
    prefilteredAfterTool: HOOK_HOSTS.filter(isPrefilteredAfterTool).map(({ id }) => id).join(" "),
    borrowerVariables: borrowers.map((variable) => `\${${variable}:-}`).join(""),
  };
}
