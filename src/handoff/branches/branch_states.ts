/**
 * Tells whether work from other branches has been merged. The answers come from this machine's git,
 * or on a server from the client's git.
 */
import type { Context } from "../../home/context.ts";
import type { Project } from "../../projects/projects.ts";
import { deadlineIn } from "../../system/deadline.ts";
import {
  branchLabel,
  type BranchState,
  type BranchWork,
  branchWorkOf,
  countsWithoutAsking,
  type RecordOnBranch,
} from "./branch_work.ts";

export interface BranchStates {
  /** The reader's branch. */
  currentBranch?: string;
  /** The reader's checkout, if it is on this machine. */
  checkout?: Project["checkout"];
  /** Returns the state of each piece of work. One call for many costs as much as a call for one. */
  of(works: BranchWork[]): Promise<BranchState[]>;
  /** Returns each record's label, or undefined for a record that needs none. */
  labels(records: RecordOnBranch[]): Promise<(string | undefined)[]>;
}

/** The most pieces of work that one call looks up. The state of any others is unknown. */
const MAX_BRANCH_QUESTIONS = 5000;
const GIT_TIMEOUT_MS = { hook: 250, command: 3000 };
/** The time that a hook reserves for composing its reply. */
const RESERVED_AFTER_GIT_MS = 100;

/** Ends an operation on a server, so that the client can ask git and then repeat the call. */
export class BranchQuestions extends Error {
  constructor(readonly works: BranchWork[]) {
    super("Only the client can tell whether these branches were merged");
  }
}

export const workKeyOf = ({ branch, commit, subjectHash, since, until }: BranchWork): string =>
  [branch, commit, subjectHash, since, until].join(" ");

/** Makes the look-up for one operation. Its calls share their answers and one time limit. */
export function branchStatesFor(
  context: Context,
  { id, checkout }: Pick<Project, "id" | "checkout">,
): BranchStates {
  const { clientBranches, isHook } = context;
  const currentBranch = checkout?.branch ?? clientBranches?.current;
  const answers = new Map(clientBranches?.answers);
  let remainingMs = GIT_TIMEOUT_MS[isHook ? "hook" : "command"];

  const lookUp = async (questions: Map<string, BranchWork>): Promise<void> => {
    if (clientBranches?.canAnswer) throw new BranchQuestions([...questions.values()]);
    if (!checkout?.commonDir) return;
    const { cachedStates } = await import("./cached_states.ts");
    const started = performance.now();
    const deadline = deadlineIn(remainingMs, context.deadline - RESERVED_AFTER_GIT_MS);
    const states = await cachedStates({ ...context, deadline }, id, checkout, questions);
    remainingMs -= performance.now() - started;
    for (const key of questions.keys()) answers.set(key, states.get(key) ?? "unknown");
  };

  const of = async (works: BranchWork[]): Promise<BranchState[]> => {
    const questions = works.filter((work) =>
      !countsWithoutAsking(work, currentBranch) && !answers.has(workKeyOf(work))
    ).slice(0, MAX_BRANCH_QUESTIONS);
    if (questions.length > 0) {
      await lookUp(new Map(questions.map((work) => [workKeyOf(work), work])));
    }
    return works.map((work) =>
      countsWithoutAsking(work, currentBranch)
        ? "merged"
        : answers.get(workKeyOf(work)) ?? "unknown"
    );
  };

  return {
    currentBranch,
    checkout,
    of,
    labels: async (records) =>
      (await of(records.map(branchWorkOf)))
        .map((state, index) => branchLabel(records[index]?.savedOn, state)),
  };
}
