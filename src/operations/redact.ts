/** The operation behind `gc --redact`, which applies the current redaction rules to stored data. */
import { dirname } from "pathe";
import { allOwners } from "../projects/projects.ts";
import { count } from "../system/text.ts";
import { oneLine } from "../text/sanitise.ts";
import { recordId } from "../vault/records/record.ts";
import type { RedactionResult } from "../vault/redact_stored.ts";
import { finishErasure } from "./erasure.ts";
import { defineOperation } from "./user_operation.ts";
import { flag } from "../system/schemas.ts";

const MAX_FILES_LISTED = 50;

export const redactOperation = defineOperation({
  name: "redact",
  description: "Apply today's redaction rules to what is stored.",
  input: { dryRun: flag, allProjects: flag },
  effect: "deletes",
  isGlobal: ({ allProjects }) => !!allProjects,
  async run({ context, project }, { dryRun = false, allProjects }) {
    const { redactOwner } = await import("../vault/redact_stored.ts");
    const results: RedactionResult[] = [];
    for (const owner of allProjects ? allOwners(context) : [project.id]) {
      results.push(await redactOwner(context, owner, dryRun));
    }
    // Show a server's client only the folder: a file name may reveal someone's personal record.
    const displayPath = (path: string): string => context.visitor?.person ? dirname(path) : path;
    return {
      dryRun,
      files: results.flatMap(({ files }) => files).map((file) => ({
        ...file,
        path: displayPath(file.path),
      })),
      versions: results.reduce((sum, { versions }) => sum + versions, 0),
      renamed: results.flatMap(({ renamed }) => renamed).map(({ to }) =>
        context.visitor?.person ? to.kind : recordId(to)
      ),
      skipped: results.flatMap(({ skipped }) => skipped).map((file) => ({
        ...file,
        path: displayPath(file.path),
      })),
      elsewhere: dryRun ? [] : await finishErasure(context),
    };
  },
  formatText: ({ dryRun, files, versions, renamed, skipped, elsewhere }) =>
    [
      `${dryRun ? "Would redact" : "Redacted"} ${count(files.length, "file")} and ` +
      `${count(versions, "earlier version")} of records.`,
      ...files.slice(0, MAX_FILES_LISTED).map(({ path, removed }) =>
        `  ${oneLine(`${path}: ${removed.join(", ")}`, 400)}`
      ),
      ...files.length > MAX_FILES_LISTED ? ["  --json lists the rest."] : [],
      ...renamed.map((id) =>
        `${dryRun ? "Would rename" : "Renamed"} a record whose id held a secret to ${
          oneLine(id, 400)
        }.`
      ),
      ...skipped.map(({ path, problem }) => `Skipped ${oneLine(`${path}: ${problem}`, 600)}`),
      ...elsewhere,
      ...files.length + versions > 0 && elsewhere.length > 0
        ? ["Rotate a secret that was synced."]
        : [],
    ].join("\n"),
});
