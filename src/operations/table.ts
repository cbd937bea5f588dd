/** Lists the operations that are offered as MCP tools, and those offered on the server's `/api`. */
import { briefOperation } from "./brief.ts";
import { distillOperation, finishDistillingOperation } from "./distill.ts";
import { editOperation } from "./edit.ts";
import { forgetOperation } from "./forget.ts";
import { gcOperation } from "./gc.ts";
import { getOperation } from "./get.ts";
import { handoffOperation } from "./handoff.ts";
import { historyOperation, restoreOperation } from "./history.ts";
import { createInstallSkillsOperation } from "./install_skills.ts";
import { lessonsOperation, resolveLessonOperation } from "./lessons.ts";
import { listOperation } from "./list.ts";
import { logOperation } from "./log.ts";
import type { UserOperation } from "./user_operation.ts";
import { promoteOperation } from "./promote.ts";
import { recapOperation, tasksOperation } from "./recap.ts";
import { redactOperation } from "./redact.ts";
import { rememberOperation } from "./remember.ts";
import { resumeOperation } from "./resume.ts";
import { resolveReviewOperation, reviewOperation } from "./review.ts";
import { searchOperation } from "./search.ts";
import { sessionsOperation } from "./sessions.ts";
import { statusOperation } from "./status.ts";
import { whyOperation } from "./why.ts";
import { accountsOperation, activitiesOperation, fileRecordsOperation } from "./history_queries.ts";
import { answerSyncOperation } from "./answer_sync.ts";
import * as hookOperations from "./hook_operations.ts";
import type { Operation } from "./operation.ts";
import { recordGlobsOperation, workTracesOperation } from "./work_tree_queries.ts";

const installSkillsOperation = createInstallSkillsOperation(toolOperations);

/** Returns the operations that are MCP tools. */
export function toolOperations(): UserOperation[] {
  return [
    briefOperation,
    searchOperation,
    getOperation,
    rememberOperation,
    logOperation,
    forgetOperation,
    handoffOperation,
    whyOperation,
    recapOperation,
    promoteOperation,
    gcOperation,
    statusOperation,
    installSkillsOperation,
  ];
}

/** Returns the operations that a server runs on `/api`, for carryover on other machines. */
export function apiOperations(): Operation[] {
  const learning = [
    lessonsOperation,
    resolveLessonOperation,
    distillOperation,
    finishDistillingOperation,
  ];
  const maintenance = [
    redactOperation,
    editOperation,
    historyOperation,
    restoreOperation,
    reviewOperation,
    resolveReviewOperation,
  ];
  const commands: UserOperation[] = [
    ...toolOperations(),
    listOperation,
    sessionsOperation,
    resumeOperation,
    ...maintenance,
    ...learning,
  ];
  return [
    ...commands.filter(({ runsOnClient }) => !runsOnClient),
    ...Object.values(hookOperations),
    recordGlobsOperation,
    workTracesOperation,
    tasksOperation,
    activitiesOperation,
    accountsOperation,
    fileRecordsOperation,
    answerSyncOperation,
  ];
}
