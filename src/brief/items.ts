/** One record as one line for a model. */
import type { Context } from "../home/context.ts";
import { teammateFinder } from "../projects/author.ts";
import type { Project } from "../projects/projects.ts";
import { age } from "../system/time.ts";
import { oneLine } from "../text/sanitise.ts";
import { rivalFinder } from "../vault/records/listing.ts";
import { type MemoryRecord, repeatsTitle } from "../vault/records/record.ts";

/** Text for a model, and the ids of what it holds. */
export interface ModelText {
  text: string;
  ids: string[];
}

/** A record with its paths as they are now, and what a reader must know of its standing. */
export type Told = MemoryRecord & {
  stale?: true;
  /** Its author, if that is not the reader. */
  teammate?: string;
  /** The id of its other version, while their conflict is open. */
  rival?: string;
};

/** Makes a function that adds to a record who else wrote it, and whether it is in conflict. */
export function annotator(
  context: Context,
  project: Project,
): <T extends Told>(record: T) => Promise<T> {
  const [teammateOf, rivalOf] = [
    teammateFinder(context, project),
    rivalFinder(context, project.id),
  ];
  return async (record) => (
    { ...record, teammate: await teammateOf(record.author), rival: await rivalOf(record) }
  );
}

function taskCounts(body: string): { open: number; total: number } {
  const boxes = body.replace(/^```[^]*?^```/gm, "").match(/^[ \t]*(?:[-*+]|\d+[.)]) \[[ xX]\]/gm) ??
    [];
  return { open: boxes.filter((box) => box.endsWith("[ ]")).length, total: boxes.length };
}

/** On one line, a section's heading would run into its text. */
const withLabels = (body: string): string => body.replace(/^#{2,6} (.{1,80}?):?$/gm, "$1:");

/** "person" is the reader's own user, and so is never said of a teammate. */
function sourceOf({ origin, agent, teammate }: Told): string {
  const source = agent ? `${origin} ${oneLine(agent, 30)}` : origin;
  if (!teammate) return source;
  return `${origin === "person" ? "teammate" : source}, by ${oneLine(teammate, 60)}`;
}

/** `bytes` caps the body; with 0 the title stands alone. */
export function itemLine(record: Told, now: number, bytes: number): string {
  const { id, kind, severity, paths, body } = record;
  const tasks = kind === "plan" || kind === "spec" ? taskCounts(body) : undefined;
  const title = oneLine(record.title, 160);
  const detail = tasks?.total
    ? `${tasks.open} of ${tasks.total} tasks open`
    : bytes > 0 && !repeatsTitle({ title, body }) &&
      oneLine(withLabels(body), tasks ? Math.min(bytes, 160) : bytes);
  const facts = [
    oneLine(id, 240),
    severity !== "medium" && severity,
    age(record.updated, now),
    sourceOf(record),
    record.rival && `unsettled: in conflict with ${oneLine(record.rival, 240)}`,
    bytes > 0 && paths.length > 0 && `in ${oneLine(paths.join(" "), 100)}`,
    bytes > 0 && record.commands?.length && `for ${oneLine(record.commands.join(" or "), 100)}`,
    record.stale && "stale: its paths no longer exist",
  ];
  return `- ${title}${detail ? `: ${detail}` : ""} [${facts.filter(Boolean).join(", ")}]`;
}
