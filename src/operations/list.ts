/** The `list` operation, which lists records. A record is stale if its paths match no file. */
import * as z from "zod/mini";
import { branchStatesFor } from "../handoff/branches/branch_states.ts";
import { teammateFinder } from "../projects/author.ts";
import { locatorFor } from "../projects/glob_locator.ts";
import { formatAge, isoTime } from "../system/time.ts";
import { oneLine } from "../text/sanitise.ts";
import { listRecords } from "../vault/records/listing.ts";
import { isOpen, isRetiredStatus, KINDS, recordId } from "../vault/records/record.ts";
import { withCurrentPaths } from "../vault/records/stale.ts";
import { warningsOf } from "../vault/records/warnings.ts";
import { defineOperation } from "./user_operation.ts";
import { flag } from "../system/schemas.ts";
import { quotedCommands } from "./record_input.ts";
import { byTeammate } from "./teammates.ts";

export const listOperation = defineOperation({
  name: "list",
  description: "List this project's records and the global ones, newest first.",
  input: { kind: z.optional(z.enum(KINDS)), all: flag, stale: flag },
  effect: "reads",
  globs: () => "stored",
  async run({ context, project }, { kind, all, stale: onlyStale }) {
    const listing = await listRecords(context, project.id, { kinds: kind && [kind] });
    const openRecords = listing.records.filter(({ status }) => isOpen(status));
    const located = await withCurrentPaths(openRecords, locatorFor(context, project));
    const stale = new Set(openRecords.filter((_, index) => located[index]?.stale));
    const teammateOf = teammateFinder(context, project);
    const teammates = new Map<string | undefined, string | undefined>();
    for (const author of new Set(listing.records.map(({ author }) => author))) {
      teammates.set(author, await teammateOf(author));
    }
    const listed = listing.records
      .filter((summary) =>
        onlyStale ? stale.has(summary) : all || !isRetiredStatus(summary.status)
      );
    const labels = await branchStatesFor(context, project).labels(listed);
    const records = listed
      .map((summary, index) => {
        const { kind, title, status, severity, paths, updated, commands, stop = false } = summary;
        const id = recordId(summary);
        return {
          id,
          kind,
          title,
          status,
          severity,
          paths,
          ...commands?.length ? { commands, stop } : {},
          updated: isoTime(updated),
          teammate: teammates.get(summary.author),
          branchLabel: labels[index],
          ...stale.has(summary) && { stale: true },
        };
      }).sort((a, b) => a.updated < b.updated ? 1 : -1);
    return {
      records,
      ...onlyStale && { onlyStale },
      skipped: listing.damaged,
      warnings: warningsOf(context.env, listing.records),
    };
  },
  formatText: ({ records, skipped, warnings = [], onlyStale }, now) =>
    [
      ...records.map((record) => {
        const { id, title, status, severity, updated, stale, teammate, branchLabel } = record;
        const details = [
          severity !== "medium" && severity,
          status !== "active" && status,
          record.commands &&
          `${record.stop ? "stops" : "warns about"} ${quotedCommands(record.commands)}`,
          stale && "stale: its paths match no file",
          byTeammate(teammate),
          branchLabel,
          formatAge(Date.parse(updated), now),
        ];
        return oneLine(`${id}: ${title} (${details.filter(Boolean).join(", ")})`, 1600);
      }),
      ...skipped.map(({ path, problem }) => oneLine(`Skipped ${path}: ${problem}`, 1600)),
      ...warnings.map(({ path, problem }) => oneLine(`Check ${path}: ${problem}`, 1600)),
    ].join("\n") ||
    (onlyStale ? "No record is stale." : "No records yet. Add one with carryover remember."),
});
