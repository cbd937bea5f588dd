/** Describes a host as one row of the support matrix that `carryover hosts` and the docs show. */
import { hasHistory } from "./histories.ts";
import type { Host, Support } from "./host.ts";

export interface HostRow extends Pick<Host, "id" | "name" | "tier" | "evidence"> {
  aliases: string[];
  channels: string[];
  instructions: Support;
  roots: Support;
  /** The host version that the real-host tests run, if any. */
  tested: string | null;
  /** Whether `import` can read the host's past sessions. */
  transcripts: boolean;
  /** The setup steps that the user must do by hand. */
  steps: string[];
}

export function describeHost(host: Host): HostRow {
  const { id, name, aliases = [], tier, evidence, mcp, testedVersion, manualSteps } = host;
  return {
    id,
    name,
    aliases,
    tier,
    channels: Object.keys(evidence),
    evidence,
    instructions: mcp.instructions,
    roots: mcp.roots,
    tested: testedVersion ?? null,
    transcripts: hasHistory(host),
    steps: Object.values(manualSteps ?? {}),
  };
}
