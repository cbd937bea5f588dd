/** The wizard's account of an install: conflicts, the files to change, and the result. */
import * as prompts from "@clack/prompts";
import type { Host } from "../../hosts/host.ts";
import type { Channel } from "../../hosts/shared/install/artifact.ts";
import { findConflicts, type InstallRequest } from "../../install/installer.ts";
import type { InstallReport, InstallReportRow } from "../../install/report.ts";
import { homeRelative } from "../../system/environment.ts";
import { exists } from "../../system/files.ts";
import { type Cli, print } from "../command_support.ts";
import { askOrThrow } from "../prompts.ts";
import { printHeading, printParagraph, printSection } from "./screen.ts";

const CHANNEL_PURPOSES: Record<Channel, string> = {
  hooks: "hooks",
  mcp: "memory tools",
  rules: "instructions",
  skills: "skill",
  extension: "instructions",
  brief: "the brief",
};

/**
 * If the install would overwrite the person's own text, asks whether to keep that text. Returns the
 * request that carries out the answer.
 */
export async function settleConflicts(
  { context }: Cli,
  request: InstallRequest,
): Promise<InstallRequest> {
  const conflicts = await findConflicts(context, request);
  if (conflicts.length === 0) return request;
  printSection("carryover wants to write files that already exist, and that hold your own text:");
  for (const path of conflicts) printParagraph(homeRelative(context.env, path), "  ");
  const answer = await askOrThrow<"keep" | "replace">((signal) =>
    prompts.select({
      message: "What should happen to your files?",
      options: [
        { value: "keep", label: "Keep my files, and set up everything else" },
        { value: "replace", label: "Replace my files, and keep a backup of each" },
      ],
      signal,
    })
  );
  return answer === "keep" ? { ...request, keptFiles: conflicts } : { ...request, policy: "force" };
}

function printRow({ context }: Cli, row: InstallReportRow): void {
  const { status, path, channel, reason, snippet } = row;
  const verb = status === "preview" ? (exists(path) ? "change" : "create") : "skip";
  const purpose = CHANNEL_PURPOSES[channel];
  const subject = path ? `${homeRelative(context.env, path)} (${purpose})` : purpose;
  printParagraph(reason ? `${subject}: ${reason}` : subject, `  ${verb.padEnd(7)}`);
  if (snippet) print(`    To add by hand:\n${snippet.trimEnd().replace(/^/gm, "      ")}`);
}

/** Prints each host's rows under the host's name. A file that hosts share is listed once. */
export function printRows(cli: Cli, hosts: Host[], rows: InstallReportRow[]): void {
  const distinctRows = rows.filter(({ path }, index) =>
    !path || rows.findIndex((other) => other.path === path) === index
  );
  for (const { id, name } of hosts) {
    const hostRows = distinctRows.filter(({ host }) => host === id);
    if (hostRows.length > 0) printHeading(cli, `For ${name}:`);
    for (const row of hostRows) printRow(cli, row);
  }
}

/** Prints what carryover cannot do for the person, such as approving its hooks in a host. */
export function printManualSteps(cli: Cli, hosts: Host[], { results }: InstallReport): void {
  const steps = hosts.flatMap(({ id, name }) =>
    results.filter(({ host }) => host === id).flatMap(({ nextSteps = [] }) => nextSteps)
      .map((step) => `${name}: ${step}`)
  );
  if (steps.length > 0) printHeading(cli, "Left for you to do:");
  for (const step of steps) printParagraph(step, "  - ");
}
