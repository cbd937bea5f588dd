/** Converts a plan to the report that `install` and `uninstall` print as text or JSON. */
import type { Channel } from "../hosts/shared/install/artifact.ts";
import type { InstallScope } from "../hosts/host.ts";
import type { ReadConfig } from "../hosts/host.ts";
import { attempt } from "../system/errors.ts";
import { readText, realPath } from "../system/files.ts";
import { asFields, type Fields } from "../system/json.ts";
import { redact } from "../text/redact.ts";
import type { BackupReport } from "./backups.ts";
import { maskedDiff } from "./diff.ts";
import { addPiece } from "./editing.ts";
import { parseConfig } from "./formats/config_editor.ts";
import type { HostPlan, Plan } from "./plan.ts";
import type { ConflictPolicy, FileChange } from "./plan_file.ts";

export interface InstallReportRow {
  host: string;
  channel: Channel;
  /** Empty if the host does not support the channel. */
  path: string;
  status: "installed" | "removed" | "unchanged" | "preview" | "skipped" | "refused";
  /** What removing carryover's part does to the file: `edited` leaves the rest of the file. */
  removal?: "deleted" | "restored" | "edited";
  /** The diff hides the user's own text, so it cannot be applied as a patch. */
  diff: string;
  reason?: string;
  /** Text for the user to paste by hand. */
  snippet?: string;
  nextSteps?: string[];
}

/** The results of the checks that run before an install. */
export interface Preflight {
  platform: string;
  command: string | null;
  shell: string;
  chmodAttempted: boolean;
  ok: boolean;
  warnings: string[];
}

export interface InstallReport {
  status: "preview" | "applied" | "partial" | "refused";
  scope: InstallScope;
  hosts: string[];
  /** Present only for an uninstall: those of `hosts` that were installed. */
  installedHosts?: string[];
  conflictPolicy: ConflictPolicy;
  productRoot: string;
  preflight: Preflight;
  results: InstallReportRow[];
  nextSteps: string[];
  /** Present only after an uninstall was applied. */
  backups?: BackupReport;
}

/** Parses a host's config file. A missing or invalid file gives `{}`. */
export const readConfig: ReadConfig = (path, format): Fields =>
  asFields(attempt(() => parseConfig(readText(path) ?? "", format)));

/** Returns the text that a refused change would have added, for the user to paste by hand. */
function manualSnippet({ add }: FileChange): string | undefined {
  return attempt(() =>
    add.reduce((text, piece) => piece.type === "file" ? "" : addPiece(text, piece), "")
  ) || undefined;
}

function removalOf({ after, isRestored }: FileChange): InstallReportRow["removal"] {
  if (!after) return "deleted";
  return isRestored ? "restored" : "edited";
}

/** Returns what the user must still do for a channel to work, such as approving the hooks. */
function nextStepsFor({ intent }: Plan, { host }: HostPlan, channel: Channel): string[] {
  if (intent.remove) return [];
  const step = host.manualSteps?.[channel];
  const blockers = channel === "hooks"
    ? [host.configErrors, host.hookBlockers].flatMap((find) =>
      find?.(intent.site, readConfig) ?? []
    )
    : [];
  const blockerSteps = blockers.filter(({ fix }) => !step?.includes(fix)).map(({ message, fix }) =>
    `${redact(message)}: ${fix}`
  );
  return [...step ? [step] : [], ...blockerSteps];
}

/**
 * Returns one row for each host and file, and one for each skipped artifact. A channel's next steps
 * are attached to the row of the channel's last file.
 */
export function buildReportRows(plan: Plan, applied: boolean): InstallReportRow[] {
  const piecesByFile = Map.groupBy(
    plan.hosts.flatMap(({ add, remove }) => [...add, ...remove]),
    ({ path }) => realPath(path),
  );
  const changes = new Map(plan.changes.map((change) => [
    change.resolvedPath,
    { change, diff: maskedDiff(change, piecesByFile.get(change.resolvedPath) ?? []) },
  ]));
  return plan.hosts.flatMap((hostPlan) => {
    const { host: { id: host }, add, remove, omissions } = hostPlan;
    const rows = new Map<string, InstallReportRow>();
    for (const piece of [...add, ...remove]) {
      const { channel, path } = piece;
      if (rows.has(path)) continue;
      const { change, diff = "" } = changes.get(realPath(path)) ?? {};
      const appliedStatus = add.includes(piece) ? "installed" : "removed";
      const status = change?.outcome === "change"
        ? (applied ? appliedStatus : "preview")
        : change?.outcome ?? "unchanged";
      const snippet = change && status === "refused" ? manualSnippet(change) : undefined;
      const removal = change?.outcome === "change" && appliedStatus === "removed"
        ? removalOf(change)
        : undefined;
      rows.set(path, {
        host,
        channel,
        path,
        status,
        removal,
        diff,
        reason: change?.reason,
        snippet,
      });
    }
    const hostRows = [
      ...rows.values(),
      ...omissions.map(({ channel, path = "", reason, paste }): InstallReportRow => (
        { host, channel, path, status: "skipped", diff: "", reason, snippet: paste }
      )),
    ];
    for (
      const channel of new Set(
        [...add, ...omissions.filter(({ paste }) => paste)].map(({ channel }) => channel),
      )
    ) {
      const row = hostRows.findLast((row) =>
        row.path === add.findLast((piece) =>
          piece.channel === channel
        )?.path
      ) ?? hostRows[0];
      const steps = nextStepsFor(plan, hostPlan, channel);
      if (row && steps.length > 0) row.nextSteps = [...row.nextSteps ?? [], ...steps];
    }
    return hostRows;
  });
}
