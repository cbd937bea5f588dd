/**
 * Helpers shared by `remember` and `edit`: validating a record's fields, and reporting the outcome.
 */
import { projectPath } from "../capture/storable.ts";
import { locatorFor } from "../projects/glob_locator.ts";
import { Failure } from "../system/errors.ts";
import { LIMITS } from "../system/limits.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { byteLength } from "../system/text.ts";
import { hasTooManyWildcards } from "../text/globs.ts";
import { redact } from "../text/redact.ts";
import { oneLine, stripInvisible } from "../text/sanitise.ts";
import { sharedBeforeTest } from "../migrations/visible_personal_records.ts";
import { isPersonal, type Kind, type MemoryRecord } from "../vault/records/record.ts";
import { findRecord, type SaveResult } from "../vault/records/store.ts";
import type { Call } from "./operation.ts";

/**
 * Trims and redacts text. Invisible characters go first, since they could split a secret and so
 * hide it from redaction.
 */
export const cleanText = (text: string): string => redact(stripInvisible(text)).trim();

const invalidArgument = (problem: string): Failure =>
  new Failure("USAGE", `Invalid argument: ${problem}`);

export function validateTitle(raw: string): string {
  const title = cleanText(raw).replace(/\s+/g, " ");
  if (title === "") throw invalidArgument("title must not be empty");
  return title;
}

export function validateBody(raw: string): string {
  const body = cleanText(raw);
  if (byteLength(body) <= LIMITS.recordBody) return body;
  throw invalidArgument(`body is over the limit of ${LIMITS.recordBody} bytes`);
}

/** Returns the globs relative to the repository root, or throws if one has too many wildcards. */
export function validatePaths({ project }: Call, globs: string[]): string[] {
  const tooComplexGlob = globs.find(hasTooManyWildcards);
  if (tooComplexGlob) {
    throw invalidArgument(`path "${tooComplexGlob}" has over ${LIMITS.globWildcards} wildcards`);
  }
  return globs.map((glob) => projectPath(glob, undefined, project.checkout?.top));
}

/**
 * Validates `command` and `stop`, and returns the record fields for whichever of them were given.
 * `loadStored` reads the existing record, whose commands `stop` may rely on.
 */
export async function validateCommandFields(
  { caller }: Call,
  { kind, command, stop }: { kind: Kind; command?: string[]; stop?: boolean },
  loadStored: () => Promise<MemoryRecord | undefined>,
): Promise<Pick<MemoryRecord, "commands" | "stop">> {
  if (stop !== undefined && caller.origin !== "person") {
    throw new Failure(
      "REFUSED",
      "Only a person can set or lift --stop: ask them to, in their own terminal",
    );
  }
  if ((command?.length || stop) && kind !== "trap") {
    throw invalidArgument("only a trap can have a command");
  }
  if (stop && !(command ?? (await loadStored())?.commands)?.length) {
    throw invalidArgument("stop needs a command");
  }
  for (const pattern of command ?? []) {
    const { patternWords } = await import("../text/commands/command_patterns.ts");
    if (patternWords(pattern)) continue;
    throw invalidArgument(
      `command "${oneLine(pattern, 200)}" must be one simple command, such as "pnpm db:migrate"`,
    );
  }
  return { ...command && { commands: command }, ...stop !== undefined && { stop } };
}

/** Returns the globs that match no file in the caller's work tree, or undefined if all match. */
export async function findUnmatchedGlobs(
  { context, project }: Call,
  globs: string[] = [],
): Promise<string[] | undefined> {
  const missingGlobs = await locatorFor(context, project).locate(globs);
  const unmatched = globs.filter((glob) => missingGlobs.has(glob));
  return unmatched.length > 0 ? unmatched : undefined;
}

export function unmatchedGlobLines(globs: string[] = []): string[] {
  return globs.map((glob) =>
    `The path "${oneLine(glob, 500)}" matches no file. Paths start at the top of the repository.`
  );
}

/** Explains that a change to a protected trap was saved as a proposal for a person to accept. */
export function proposedEditLine(
  { id, proposal = "", project }: Pick<SaveResult, "id" | "proposal"> & { project: string },
): string {
  return `Saved as a proposed edit to ${id}, a trap that only a person may change. The trap ` +
    `stays unchanged until a person accepts the edit with: ${
      pasteableCommand(["review", "--accept", proposal], project)
    }`;
}

export type Sharing = "personal" | "shared";

/**
 * Returns whether sync sends a saved record to other people. Returns undefined for a record that is
 * shared by default and has no explicit setting, since that needs no mention.
 */
export async function sharingStatus(
  { context, project }: Call,
  id: string,
): Promise<Sharing | undefined> {
  const { address, record } = await findRecord(context, project.id, id) ?? {};
  if (!address || !record || (record.shared === undefined && !isPersonal(record))) return undefined;
  const wasShared = record.shared === undefined && sharedBeforeTest(context.env)(address);
  return isPersonal(record) && !wasShared ? "personal" : "shared";
}

export function sharingLines(
  { id, project, sharing }: { id: string; project: string; sharing?: Sharing },
): string[] {
  if (sharing !== "personal") {
    return sharing ? ["It is shared, so sync takes it to other people too."] : [];
  }
  const command = pasteableCommand(["edit", id, "--shared"], project);
  return [
    `It is personal, so it goes to your own machines and to nobody else. To share it: ${command}`,
  ];
}

export type CommandTrigger = Pick<MemoryRecord, "commands" | "stop">;

/** Returns the commands that a saved trap warns about, and whether the trap stops them. */
export async function commandTrigger(
  { context, project }: Call,
  id: string,
): Promise<CommandTrigger> {
  const { commands, stop = false } = (await findRecord(context, project.id, id))?.record ?? {};
  return commands?.length ? { commands, stop } : {};
}

export const quotedCommands = (commands: string[]): string =>
  commands.map((command) => `"${oneLine(command, 500)}"`).join(" or ");

export function commandTriggerLines({ commands, stop }: CommandTrigger): string[] {
  if (!commands) return [];
  return [
    stop
      ? `An agent's first attempt to run ${
        quotedCommands(commands)
      } is stopped with this trap, if the agent's host can refuse a command.`
      : `An agent that runs ${
        quotedCommands(commands)
      } is shown this trap. The command is not stopped.`,
  ];
}
