/** Compares the changed files of a store with the facts that were tracked before. */
import type { MemoryReader } from "../../hosts/shared/memory/store.ts";
import { type Deadline, isPast } from "../../system/deadline.ts";
import type { Environment } from "../../system/environment.ts";
import { describeError } from "../../system/errors.ts";
import { checksum } from "../../system/hash.ts";
import type { Look, MemoryFile } from "./memory_files.ts";
import { readFacts, type SeenFact } from "./read_facts.ts";
import { matchFacts } from "./recognise.ts";
import type { TrackedFact, TrackedStore } from "./tracked.ts";

/** This many files or facts are handled however little time is left, so that each hook gets on. */
export const MIN_BATCH = 10;

export interface Problem {
  path: string;
  message: string;
}

export interface Plan {
  /** The files that were read. */
  files: MemoryFile[];
  /** The facts in those files, each with what was tracked of that fact. */
  facts: { seen: SeenFact; tracked?: TrackedFact }[];
  deleted: TrackedFact[];
  /** The files that cannot be read. Their facts stay as they were. */
  problems: Problem[];
  /** Whether every changed file was reached before the deadline. */
  isComplete: boolean;
}

/** Reads the files whose stamps have changed, or all files with `rereadsAll`. */
export async function planChanges(
  env: Environment,
  reader: MemoryReader,
  look: Look,
  tracked: TrackedStore,
  { deadline, rereadsAll }: { deadline: Deadline; rereadsAll?: boolean },
): Promise<Plan> {
  const plan: Plan = { files: [], facts: [], deleted: [], problems: [], isComplete: true };
  const unreadFiles = new Set(look.files.map(({ path }) => checksum(path)));
  const seenFacts: SeenFact[] = [];
  for (const file of look.files) {
    if (!rereadsAll && tracked.stamps[checksum(file.path)] === file.stamp) continue;
    plan.isComplete = plan.files.length < MIN_BATCH || !isPast(deadline);
    if (!plan.isComplete) break;
    try {
      seenFacts.push(...await readFacts(env, reader, file));
      unreadFiles.delete(checksum(file.path));
      plan.files.push(file);
    } catch (error) {
      plan.problems.push({ path: file.path, message: describeError(error) });
    }
  }
  const earlier = tracked.facts.filter(({ file, isGone }) => isGone || !unreadFiles.has(file));
  const matches = matchFacts(seenFacts, earlier);
  const matched = new Set(matches.values());
  plan.facts = seenFacts.map((seen) => ({ seen, tracked: matches.get(seen) }));
  // A fact may have moved to a file that has not been read yet.
  if (plan.isComplete) plan.deleted = earlier.filter((fact) => !fact.isGone && !matched.has(fact));
  return plan;
}
