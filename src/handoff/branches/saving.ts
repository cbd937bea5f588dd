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
  USUAL_BASES,
} from "../../vault/records/saved_on.ts";
import { countsWithoutAsking } from "./branch_work.ts";
import { jjCommitOf } from "./jj_commit.ts";

const GIT_TIMEOUT_MS = 2000;

/**
 * Returns the checkout's branch and commit, or undefined without git or before the first commit.
 * A detached HEAD takes the name of a branch that points to it, unless a base branch has the
 * commit. In jj, HEAD is always detached, and the working-copy commit counts instead if it has a
 * bookmark.
 */
export async function savedOnNow(
  context: Context,
  { checkout }: Project,
): Promise<SavedOn | undefined> {
  if (!checkout?.commonDir) return undefined;
  const { deadline } = withTimeLimit(context, GIT_TIMEOUT_MS);
  const options = await gitOptionsFor(context.env, checkout, deadline);
  if (options.problem) return undefined;
  /** Describes a commit, unless the repository lacks it or the excluded revisions contain it. */
  const describe = async (revision: string, excluded: string[] = []) => {
    const result = await tryGit(context.env, [
      ..."log --no-show-signature --ignore-missing -1 --format=%H%n%D%n%s --decorate=full".split(
        " ",
      ),
      ...["heads", "remotes"].map((folder) => `--decorate-refs=refs/${folder}`),
      ...[revision, "--not", ...excluded, "--"],
    ], options);
    const [commit = "", refs = "", subject = ""] = result?.ok ? result.text.split("\n") : [];
    const name = (/(?:^| )refs\/heads\/(\S+?)(?:, |$)/.exec(refs) ??
      /refs\/remotes\/[^/]+\/(\S+?)(?:, |$)/.exec(refs))?.[1];
    return COMMIT_ID.test(commit) ? { commit, name, subject } : undefined;
  };
  const current = checkout.branch;
  const others = current
    ? [`--exclude=${current}`, "--branches", `--exclude=*/${current}`, "--remotes"]
    : [...USUAL_BASES, "HEAD"].flatMap((name) => [`refs/heads/${name}`, `--remotes=*/${name}`]);
  const jjCommit = !current && jjCommitOf(checkout);
  const [head, ownHead, workingCopy] = await Promise.all([
    describe("HEAD"),
    current && countsWithoutAsking({ branch: current }) ? undefined : describe("HEAD", others),
    jjCommit ? describe(jjCommit, others) : undefined,
  ]);
  const own = workingCopy?.name ? workingCopy : ownHead;
  const [commit, branch] = [(own ?? head)?.commit, current ?? own?.name];
  if (!commit) return undefined;
  return {
    ...branch && { branch: redact(branch).slice(0, MAX_BRANCH_CHARACTERS) },
    commit,
    ...own && { subjectHash: subjectHashOf(own.subject) },
  };
}
