/**
 * Picks up one store of a host's own memory: reads the files that have changed, sends the changes
 * to the vault, and records what was done. Whatever is left at the deadline, or after an error, is
 * found again by the next look. The host's files are only ever read.
 */
import { dirname } from "pathe";
import { type Context, withNamedLock } from "../../home/context.ts";
import { statePath } from "../../home/state.ts";
import { HOST_MEMORIES } from "../../hosts/memories.ts";
import type { FactResult } from "../../mirror/apply_changes.ts";
import { isPast } from "../../system/deadline.ts";
import { codeOf, describeError } from "../../system/errors.ts";
import { exists, UNSETTLED, writeState } from "../../system/files.ts";
import { checksum } from "../../system/hash.ts";
import { destinationOf, type StoreOwner } from "./destinations.ts";
import type { Look } from "./memory_files.ts";
import { readOverview, storeIdOf } from "./overview.ts";
import { type Plan, planChanges, type Problem } from "./plan.ts";
import { type SeenFact, storableFact } from "./read_facts.ts";
import { type Change, type Delivery, sendChanges } from "./send.ts";
import { readTracked, type TrackedFact, type TrackedStore, writeTracked } from "./tracked.ts";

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
interface Step extends Change {
  path: string;
  before?: TrackedFact;
  after: TrackedFact;
}

/** The state of one pick-up. */
interface PickUp extends PickUpOptions {
  context: Context;
  look: Look;
  owner: StoreOwner;
  report: PickUpReport;
  facts: Set<TrackedFact>;
  /** The files that must be read again when the store or the settings change. */
  unfinishedFiles: Set<string>;
  /** Cleared if something is left that the very next look should try again. */
  isFinished: boolean;
}

function replaceTracked(
  { facts }: PickUp,
  before: TrackedFact | undefined,
  after: TrackedFact,
): void {
  if (before) facts.delete(before);
  facts.add(after);
}

function removalOf({ id, version }: TrackedFact, projects: TrackedFact["projects"]) {
  return version ? { deletion: { id, version }, projects } : undefined;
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
  return { id, file, position, content, sketch, projects: [], records: [], echoed: [], held: [] };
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
  const projects = await destinationOf(context, seen, look.store.reach === "machine", owner);
  if (!Array.isArray(projects)) {
    if (isUnchanged) return settle("known", after);
    if (projects === "never") return settle("withheld", { ...after, isWithheld: true });
    if (owner.uncapturedSince !== undefined) run.isFinished = false;
    return settle("withheld");
  }
  if (projects.length === 0) return settle("unplaced");
  const text = storableFact(seen);
  const kept = text ? projects : [];
  const lost = after.projects.filter((old) => !kept.some(({ id }) => id === old.id));
  const at = Math.min(before ? modified : seen.at ?? modified, context.env.now());
  const { id, records, echoed } = after;
  return {
    path,
    before,
    save: text && { fact: { id, records, echoed, at, ...text }, projects },
    remove: removalOf(after, lost),
    after: {
      ...after,
      held: [],
      version: text && checksum(text.body),
      projects: kept.map(({ id, name, remote, root }) => ({ id, name, remote, root })),
    },
  };
}

function reportProblem(run: PickUp, path: string, error: unknown): void {
  const message = describeError(error);
  const { problems } = run.report;
  if (!problems.some((known) => known.path === path && known.message === message)) {
    problems.push({ path, message });
  }
  run.unfinishedFiles.add(path);
}

function recordDelivery(run: PickUp, step: Step, delivery: Delivery): void {
  const { results, archived, pending, error } = delivery;
  run.report.outcomes.push(
    ...results.map(({ outcome }) => outcome),
    ...Array<FactOutcome>(archived).fill("archived"),
  );
  if (pending > 0) {
    run.unfinishedFiles.add(step.path);
    if (error && codeOf(error) !== "BUSY") reportProblem(run, step.path, error);
    // Trying again at every stop would not overcome a refusal.
    if (codeOf(error) !== "REFUSED") run.isFinished = false;
    return;
  }
  const after = !step.save ? step.after : {
    ...step.after,
    records: results.flatMap(({ record }) => record ?? []),
    echoed: results.flatMap(({ echoed }) => echoed ?? []),
    held: results.flatMap(({ held }) => held),
    isErased: results.some(({ outcome }) => outcome === "erased") || undefined,
  };
  replaceTracked(run, step.before, after);
}

/** Returns the moment by which a share of the remaining time has passed. */
function partOfTime({ deadline }: Context, share: number): number {
  return performance.now() + share * (deadline - performance.now());
}

async function planSteps(run: PickUp, plan: Plan): Promise<Step[]> {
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
    if (steps.length > 0 && isPast(deadline)) {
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

function saveState(run: PickUp, earlier: TrackedStore, plan: Plan): void {
  const { context: { env }, look, owner, unfinishedFiles } = run;
  const { host, store } = look;
  const readFiles = new Set(plan.files);
  const stamps = Object.fromEntries(look.files.map((file) => {
    const isDone = !unfinishedFiles.has(file.path) && !unfinishedFiles.has(store.path) &&
      file.stamp !== UNSETTLED;
    const key = checksum(file.path);
    return [key, readFiles.has(file) ? isDone ? file.stamp : undefined : earlier.stamps[key]];
  }));
  const facts = [...run.facts];
  writeTracked(env, host, { store: { path: store.path, reach: store.reach }, stamps, facts });
  const overview = readOverview(env, host);
  const id = storeIdOf(store.path);
  const checkouts = [overview[id]?.checkouts ?? [], owner.main ? checksum(owner.main) : []].flat();
  overview[id] = {
    stamp: run.isFinished && plan.isComplete ? look.stamp : undefined,
    checkouts: store.reach === "checkout" ? [...new Set(checkouts)] : undefined,
    held: [...new Set(facts.flatMap(({ held }) => held))],
  };
  writeState(statePath(env, "hostMemory", host), overview);
}

async function pickUpUnderLock(
  context: Context,
  look: Look,
  owner: StoreOwner,
  options: PickUpOptions,
): Promise<PickUpReport> {
  const { host, store } = look;
  const reader = (await HOST_MEMORIES.get(host)?.loadReader())?.memory;
  if (!reader) return { outcomes: [], problems: [] };
  const tracked = readTracked(context.env, host, store);
  const deadline = partOfTime(context, 1 / 3);
  const plan = await planChanges(context.env, reader, look, tracked, { ...options, deadline });
  const run: PickUp = {
    ...options,
    context,
    look,
    owner,
    report: { outcomes: [], problems: plan.problems },
    facts: new Set(tracked.facts),
    unfinishedFiles: new Set(),
    isFinished: true,
  };
  const steps = await planSteps(run, plan);
  const source = { host, store: storeIdOf(store.path), dryRun: options.dryRun };
  const deliveries = await sendChanges(context, source, steps, owner.project);
  steps.forEach((step, index) => recordDelivery(run, step, deliveries[index] as Delivery));
  if (!options.dryRun) saveState(run, tracked, plan);
  return run.report;
}

export function pickUpStore(
  context: Context,
  look: Look,
  owner: StoreOwner,
  options: PickUpOptions = {},
): Promise<PickUpReport> {
  const work = (): Promise<PickUpReport> => pickUpUnderLock(context, look, owner, options);
  return options.dryRun ? work() : withNamedLock(context, `${look.host}.memory`, work);
}
