/**
 * Picks up one store of a host's own memory: reads the files that have changed, sends the changes
 * to the vault, and records what was done. Whatever is left at the deadline, or after an error, is
 * found again by the next look. The host's files are only ever read.
 */
import { isAnyTurnUncaptured } from "../../capture/pauses.ts";
import { type Context, withNamedLock } from "../../home/context.ts";
import { statePath } from "../../home/state.ts";
import { HOST_MEMORIES } from "../../hosts/memories.ts";
import { codeOf } from "../../system/errors.ts";
import { UNSETTLED, writeState } from "../../system/files.ts";
import { checksum } from "../../system/hash.ts";
import type { StoreOwner } from "./destinations.ts";
import type { Look } from "./memory_files.ts";
import { profileOf, readOverview, storeIdOf } from "./overview.ts";
import { type Plan, planChanges } from "./plan.ts";
import { type Delivery, sendChanges } from "./send.ts";
import { readTracked, type TrackedStore, writeTracked } from "./tracked.ts";
import {
  type FactOutcome,
  partOfTime,
  type PickUp,
  type PickUpOptions,
  type PickUpReport,
  planSteps,
  replaceTracked,
  reportProblem,
  type Step,
} from "./steps.ts";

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
  const records = results.flatMap(({ record }) => record ?? []);
  const after = !step.save ? step.after : {
    ...step.after,
    records: records.length > 0 ? records : step.after.records,
    echoed: results.flatMap(({ echoed }) => echoed ?? []),
    held: results.flatMap(({ held }) => held),
    isErased: results.some(({ outcome }) => outcome === "erased") || undefined,
  };
  replaceTracked(run, step.before, after);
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
    profile: profileOf(env, host),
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
    projectsByIdentity: new Map(),
    isFinished: true,
    hasUncapturedTurn: isAnyTurnUncaptured(context.env, host),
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
