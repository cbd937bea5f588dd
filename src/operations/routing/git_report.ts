/** Sends git state along in remote mode, where only the client has the repository. */
import { inspectGit } from "../../handoff/git/inspect.ts";
import type { WorkTrace } from "../../handoff/git/report.ts";
import type { GitQuestion } from "../operation.ts";
import type { Context } from "../../home/context.ts";
import type { Project } from "../../projects/projects.ts";
import { redact } from "../../text/redact.ts";
import { callServer } from "../../sync/http/api_client.ts";

/**
 * Asks the server what to look for in git, inspects the local repository, and stores the redacted
 * report in `question.standpoint.git`.
 */
export async function addGitReport(
  context: Context,
  project: Project,
  question: GitQuestion,
): Promise<void> {
  const { checkout } = project;
  if (!checkout) return;
  // The report contains file names and commits, so the capture settings apply to it too.
  const { capture, isIgnored } = context.config;
  if (capture === "off" || isIgnored(checkout.top) || isIgnored(checkout.main)) {
    question.standpoint.git = {
      fates: {},
      problem: "capture is off here, so it is not sent to the server",
    };
    return;
  }
  const traces = await callServer<WorkTrace[]>(context, project, "traces", question);
  const report = await inspectGit(context, checkout, traces);
  question.standpoint.git = report &&
    JSON.parse(
      JSON.stringify(report),
      (_, value) => typeof value === "string" ? redact(value) : value,
    );
}
