/** Decides what to send to the vault for each fact of a plan, and what to settle on this machine. */
import { dirname } from "pathe";
import type { Context } from "../../home/context.ts";
import type { FactResult } from "../../mirror/apply_changes.ts";
import { projectForIdentity } from "../../projects/identify.ts";
import type { Identity, Project } from "../../projects/projects.ts";
import { isPast } from "../../system/deadline.ts";
import { describeError } from "../../system/errors.ts";
import { exists } from "../../system/files.ts";
import { checksum } from "../../system/hash.ts";
import { destinationOf, type StoreOwner } from "./destinations.ts";
import type { Look } from "./memory_files.ts";
import { MIN_BATCH, type Plan, type Problem } from "./plan.ts";
import { type SeenFact, storableFact } from "./read_facts.ts";
import { MAX_SENTENCES, recordsCopiedInto, sentenceChecksums } from "./recognise.ts";
import type { Change } from "./send.ts";
import { type TrackedFact, trackedStores } from "./tracked.ts";

/** "withheld": the user's settings keep the fact out. "unplaced": the fact's project is unknown. */
export type FactOutcome = FactResult["outcome"] | "archived" | "withheld" | "unplaced";

export interface PickUpReport {
  outcomes: FactOutcome[];
  problems: Problem[];
}

export interface PickUpOptions {
  /** For `import`: sends every fact again, in case the vault lacks some. */
  rereadsAll?: boolean;
  dryRun?: boolean;
}

/** A change that is to be sent, with the fact's tracked state before and after. */
export interface Step extends Change {
  path: string;
  before?: TrackedFact;
  after: TrackedFact;
}

/** The state of one pick-up. */
export interface PickUp extends PickUpOptions {
  context: Context;
  look: Look;
  owner: StoreOwner;
  report: PickUpReport;
  facts: Set<TrackedFact>;
  /** The files that must be read again when the store or the settings change. */
  unfinishedFiles: Set<string>;
  /** Cleared if something is left that the very next look should try again. */
  isFinished: boolean;
  /** Set while a session of the host that may not be captured is in the middle of a turn. */
  hasUncapturedTurn: boolean;
  /** The projects that have been looked up, by the JSON of their identity. */
  projectsByIdentity: Map<string, Project>;
  /** The tracked facts of all hosts, loaded on first use. */
  everyTrackedFact?: TrackedFact[];
}

export function replaceTracked(
  { facts }: PickUp,
  before: TrackedFact | undefined,
  after: TrackedFact,
): void {
  if (before) facts.delete(before);
  facts.add(after);
}

function removalOf(
  { id, records, version }: TrackedFact,
  projects: TrackedFact["projects"],
): Change["remove"] {
  return version ? { deletion: { id, records, version }, projects } : undefined;
}

/** Returns the tracked state of a fact as its file has it now. */
function trackedAsSeen(run: PickUp, seen: SeenFact, before?: TrackedFact): TrackedFact {
  const { file, position, content, sketch } = seen;
  if (before) {
    return { ...before, file, position, content, sketch, isWithheld: undefined, isGone: undefined };
  }
  // A fact that has moved keeps its id, and a new fact may then appear at its old position.
  const isIdTaken = [...run.facts].some(({ id }) => id === position);
  const id = isIdTaken ? checksum(position + content) : position;
  return {
    id,
    file,
    position,
    content,
    sketch,
    projects: [],
    sentences: [],
    records: [],
    echoed: [],
    held: [],
  };
}

/** A store's facts mostly share a project, and each look-up reads all the vault's projects. */
function projectOf({ context, projectsByIdentity }: PickUp, identity: Identity): Project {
  const key = JSON.stringify(identity);
  const project = projectsByIdentity.get(key) ?? projectForIdentity(context, identity);
  projectsByIdentity.set(key, project);
  return project;
}

/** Returns the change to send for a fact, or settles the fact here if there is nothing to send. */
async function stepFor(
  run: PickUp,
  { seen, tracked: before }: Plan["facts"][number],
): Promise<Step | undefined> {
  const { context, look, owner, report } = run;
  const { path, modified } = seen.source;
  const after = trackedAsSeen(run, seen, before);
  const settle = (outcome: FactOutcome, state?: TrackedFact): undefined => {
    report.outcomes.push(outcome);
    if (state) replaceTracked(run, before, state);
    else run.unfinishedFiles.add(path);
    return undefined;
  };
  const isSameText = before?.content === seen.content;
  const isUnchanged = isSameText && !before.isGone;
  if (before?.isErased) return settle("erased", after);
  // An item of a list that the host has only reworded still says what was withheld.
  if (before?.isWithheld && (isSameText || (seen.key && !before.version))) {
    return settle("withheld", { ...after, isWithheld: true });
  }
  if (isUnchanged && before.echoed.length > 0) return settle("echo", after);
  if (isUnchanged && !run.rereadsAll) return settle("known", after);
  const isMachineWide = look.store.reach === "machine";
  const destination = await destinationOf(context, seen, isMachineWide, owner);
  if (!Array.isArray(destination)) {
    if (isUnchanged) return settle("known", after);
    if (destination === "never") return settle("withheld", { ...after, isWithheld: true });
    if (owner.uncapturedSince !== undefined) run.isFinished = false;
    return settle("withheld");
  }
  if (!isUnchanged && run.hasUncapturedTurn) {
    run.isFinished = false;
    return settle("withheld");
  }
  // Two checkouts may share a store. A fact stays with the project in which it was first seen.
  const projects = isMachineWide || after.projects.length === 0
    ? destination
    : after.projects.map((identity) => projectOf(run, identity));
  if (projects.length === 0) return settle("unplaced");
  const text = storableFact(seen);
  const kept = text ? projects : [];
  const lost = text && !isMachineWide
    ? []
    : after.projects.filter((old) => !kept.some(({ id }) => id === old.id));
  const at = Math.min(before ? modified : seen.at ?? modified, context.env.now());
  const { id, records } = after;
  const sentences = sentenceChecksums(seen.body);
  run.everyTrackedFact ??= trackedStores(context.env).flatMap(({ facts }) => facts);
  const copied = recordsCopiedInto(
    sentences,
    run.everyTrackedFact.filter((other) => other.id !== id),
  );
  const echoed = [...new Set([...after.echoed, ...copied])];
  return {
    path,
    before,
    save: text && { fact: { id, records, echoed, isUnchanged, at, ...text }, projects },
    remove: removalOf(after, lost),
    after: {
      ...after,
      held: [],
      sentences: [...new Set([...sentences, ...after.sentences])].slice(0, MAX_SENTENCES),
      version: text && checksum(text.body),
      projects: kept.map(({ id, name, remote, root }) => ({ id, name, remote, root })),
    },
  };
}

export function reportProblem(run: PickUp, path: string, error: unknown): void {
  const message = describeError(error);
  const { problems } = run.report;
  if (!problems.some((known) => known.path === path && known.message === message)) {
    problems.push({ path, message });
  }
  run.unfinishedFiles.add(path);
}

/** Returns the moment by which a share of the remaining time has passed. */
export function partOfTime({ deadline }: Context, share: number): number {
  return performance.now() + share * (deadline - performance.now());
}

export async function planSteps(run: PickUp, plan: Plan): Promise<Step[]> {
  const { path } = run.look.store;
  // If the folder around the store is gone too, the host was removed, or its disk is not mounted.
  const deleted = exists(dirname(path)) ? plan.deleted : [];
  const steps: Step[] = deleted.map((before) => ({
    path,
    before,
    remove: removalOf(before, before.projects),
    after: { ...before, isGone: true, projects: [], held: [] },
  }));
  const deadline = partOfTime(run.context, 1 / 3);
  for (const fact of plan.facts) {
    const { path } = fact.seen.source;
    if (steps.length >= MIN_BATCH && isPast(deadline)) {
      run.unfinishedFiles.add(path);
      run.isFinished = false;
      continue;
    }
    try {
      const step = await stepFor(run, fact);
      if (step) steps.push(step);
    } catch (error) {
      reportProblem(run, path, error);
    }
  }
  return steps;
}
