/** Answers the server's questions about branches in remote mode, where only the client has git. */
import { branchStatesFor, workKeyOf } from "../../handoff/branches/branch_states.ts";
import type { BranchWork } from "../../handoff/branches/branch_work.ts";
import type { ClientBranches, Context } from "../../home/context.ts";
import type { Project } from "../../projects/projects.ts";
import { asFields } from "../../system/json.ts";

/** A brief asks about its lessons, about the lessons that replace some, and about its records. */
const MAX_ROUNDS = 5;

/**
 * Makes a call to the server. A server that is about to show something from another branch replies
 * with `branchQuestions` instead of a result, and the call is repeated with git's answers. A call
 * that shows nothing from another branch therefore takes one request, as does any call to a server
 * that does not know of branches.
 */
export async function callWithBranchStates<Output>(
  context: Context,
  project: Project,
  call: (context: Context) => Promise<Output>,
): Promise<Output> {
  const { checkout } = project;
  if (!checkout?.commonDir) return await call(context);
  const branchStates = branchStatesFor(context, project);
  const answers: ClientBranches["answers"] = [];
  for (let round = 0;; round++) {
    const canAnswer = round < MAX_ROUNDS;
    const clientBranches = { current: checkout.branch, answers, canAnswer };
    const output = await call({ ...context, clientBranches });
    const questions = asFields(output).branchQuestions as BranchWork[] | undefined;
    if (!canAnswer || !Array.isArray(questions)) return output;
    const states = await branchStates.of(questions);
    questions.forEach((work, index) => answers.push([workKeyOf(work), states[index] ?? "unknown"]));
  }
}
