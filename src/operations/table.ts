/** Lists the operations that are offered as MCP tools, and those offered on the server's `/api`. */
import { brief } from "./brief.ts";
import { distill, finishDistilling } from "./distill.ts";
import { edit } from "./edit.ts";
import { forget } from "./forget.ts";
import { gc } from "./gc.ts";
import { get } from "./get.ts";
import { handoff } from "./handoff.ts";
import { history, restore } from "./history.ts";
import { installSkills } from "./install_skills.ts";
import { lessons, settleLesson } from "./lessons.ts";
import { list } from "./list.ts";
import { log } from "./log.ts";
import type { UserOperation } from "./user_operation.ts";
import { promote } from "./promote.ts";
import { redact } from "./redact.ts";
import { remember } from "./remember.ts";
import { resume } from "./resume.ts";
import { review, settle } from "./review.ts";
import { search } from "./search.ts";
import { sessions } from "./sessions.ts";
import { status } from "./status.ts";
import { answerSync } from "./answer_sync.ts";
import * as hookOperations from "./hook_operations.ts";
import type { Operation } from "./operation.ts";
import { recordGlobs, workTraces } from "./work_tree_queries.ts";

const skillInstaller = installSkills(toolList);

/** Returns the operations that are MCP tools. */
export function toolList(): UserOperation[] {
  return [brief, search, get, remember, log, forget, handoff, promote, gc, status, skillInstaller];
}

/** Returns the operations that a server runs on `/api`, for carryover on other machines. */
export function servedOperations(): Operation[] {
  const learning = [lessons, settleLesson, distill, finishDistilling];
  const upkeep = [redact, edit, history, restore, review, settle];
  const commands: UserOperation[] = [...toolList(), list, sessions, resume, ...upkeep, ...learning];
  return [
    ...commands.filter(({ local }) => !local),
    ...Object.values(hookOperations),
    recordGlobs,
    workTraces,
    answerSync,
  ];
}
