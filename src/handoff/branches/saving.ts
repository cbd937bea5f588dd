/** Asks git where a record is being saved. */
import { type Context, withTimeLimit } from "../../home/context.ts";
import { gitOptionsFor } from "../../projects/git_options.ts";
import type { Project } from "../../projects/projects.ts";
import { tryGit } from "../../system/git.ts";
import { redact } from "../../text/redact.ts";
import {
  COMMIT_ID,
  MAX_BRANCH_CHARACTERS,
  type SavedOn,
  subjectHashOf,
} from "../../vault/records/saved_on.ts";
import { countsWithoutAsking } from "./branch_work.ts";

const GIT_TIMEOUT_MS = 2000;

/**
 * Returns the checkout's branch and commit, or undefined without git or before the first commit.
 */
export async function savedOnNow(
  context: Context,
  { checkout }: Project,
): Promise<SavedOn | undefined> {
  if (!checkout?.commonDir) return undefined;
  const { branch } = checkout;
  const { deadline } = withTimeLimit(context, GIT_TIMEOUT_MS);
  const options = await gitOptionsFor(context.env, checkout, deadline);
  if (options.problem) return undefined;
  const logHead = async (format: string, ...revisions: string[]): Promise<string | undefined> => {
    const args = ["log", "--no-show-signature", "-1", `--format=${format}`, "HEAD", ...revisions];
    const result = await tryGit(context.env, [...args, "--"], options);
    return result?.ok ? result.text : undefined;
  };
  const otherBranches = branch
    ? [`--exclude=${branch}`, "--branches", `--exclude=*/${branch}`, "--remotes"]
    : ["--branches", "--remotes"];
  const [commit, ownSubject] = await Promise.all([
    logHead("%H"),
    // This prints nothing if another branch has the commit too.
    branch && countsWithoutAsking({ branch }) ? "" : logHead("%s", "--not", ...otherBranches),
  ]);
  if (!commit || !COMMIT_ID.test(commit)) return undefined;
  return {
    ...branch && { branch: redact(branch).slice(0, MAX_BRANCH_CHARACTERS) },
    commit,
    ...ownSubject && { subjectHash: subjectHashOf(ownSubject) },
  };
}
