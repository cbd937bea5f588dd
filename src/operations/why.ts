/** The `why` operation, which names the sessions behind a commit, a file or a line. */
import { basename, relative } from "pathe";
import type { Checkout } from "../projects/checkout.ts";
import { teammateFinder } from "../projects/author.ts";
import type { GitCommit } from "../provenance/evidence.ts";
import { fitToCheckout } from "../provenance/checkout_view.ts";
import { openRepository, type Repository } from "../provenance/repository.ts";
import { type FileTarget, readLine, resolveTarget } from "../provenance/target.ts";
import {
  countEditedFiles,
  type FileLink,
  linksForFile,
  type SessionSource,
  traceCommit,
  traceFile,
  traceUncommitted,
} from "../provenance/trace.ts";
import {
  formatWhy,
  type LinkedSession,
  type ShownCommit,
  type WhyAnswer,
} from "../provenance/why_text.ts";
import { Failure } from "../system/errors.ts";
import { described, nonEmptyText, optionalInteger } from "../system/schemas.ts";
import { firstWholeWords } from "../system/text.ts";
import { isoTime } from "../system/time.ts";
import { redact } from "../text/redact.ts";
import { oneLine } from "../text/sanitise.ts";
import { accountsOperation, activitiesOperation, fileRecordsOperation } from "./history_queries.ts";
import type { Call } from "./operation.ts";
import { memoryOf } from "./routing/memory.ts";
import { defineOperation } from "./user_operation.ts";

/** The size of the quotes from the main session: about 200 words. */
const STORY_BYTES = 1250;
/** The size of the quotes from each other session. */
const SUMMARY_BYTES = 380;
const DEFAULT_LIMIT = { commit: 3, file: 8 };
const IN_SUBMODULE =
  "Sessions that were started in the parent repository are not searched: ask there about the file.";
const SHALLOW_CLONE =
  "This shallow clone's history ends here, so the origin is unknown: run git fetch --unshallow.";

/** The sessions that were found, before their words are looked up. */
interface Finding extends Omit<WhyAnswer, "commit" | "sessions" | "more" | "records"> {
  commit?: GitCommit;
  links: FileLink[];
}

/** Opens the caller's repository. A server's client has none on the server's machine. */
export function openCallersRepository(
  { context, project: { checkout } }: Call,
): Repository | undefined {
  return checkout?.commonDir && !context.visitor ? openRepository(context, checkout) : undefined;
}

function sessionSourceOf({ context, project }: Call, checkout = project.checkout): SessionSource {
  const fit = checkout?.commonDir
    ? fitToCheckout(context.env, checkout, project.checkout?.top)
    : undefined;
  return {
    async activities(query) {
      const activities = await memoryOf(context).run(activitiesOperation, project, query);
      return fit ? activities.map(fit) : activities;
    },
    teammate: teammateFinder(context, project),
  };
}

async function findForFile(call: Call, target: FileTarget, typed: string): Promise<Finding> {
  const { path, line, exists, nested } = target;
  const repository = nested ? openRepository(call.context, nested) : openCallersRepository(call);
  const source = sessionSourceOf(call, nested);
  if (!line || !exists) {
    const { links, earlierPaths, isTracked } = await traceFile(repository, source, path);
    if (!exists && !isTracked && links.length === 0) {
      throw new Failure(
        "NOT_FOUND",
        repository
          ? `"${oneLine(typed, 300)}" is no commit or file of this repository`
          : `No session edited "${
            oneLine(path, 300)
          }", and there is no git repository here to look for a commit`,
      );
    }
    const limitation = line && `The file is not here, so line ${line} cannot be traced.`;
    return { path, earlierPaths, links, limitation: limitation || undefined };
  }
  const top = (nested ?? call.project.checkout)?.top ?? "";
  const origin = await repository?.blame(path, line);
  const commit = origin?.commit && await repository?.findCommit(origin.commit);
  const place = { path, line, text: origin?.text ?? readLine(`${top}/${path}`, target) };
  if (!repository || !origin || !commit) {
    return {
      ...place,
      uncommitted: true,
      links: await traceUncommitted(repository, source, top, path),
    };
  }
  if (await repository.isShallowBoundary(commit)) {
    return { ...place, links: [], limitation: SHALLOW_CLONE };
  }
  const links = linksForFile(await traceCommit(repository, source, commit), origin.path);
  return {
    ...place,
    earlierPaths: origin.path === path ? undefined : [origin.path],
    commit,
    links,
  };
}

/** Restates the paths of a finding in a submodule as its parent sees them. */
function fromParent(finding: Finding, nested: Checkout, parent: Checkout): Finding {
  const folder = relative(parent.top, nested.top);
  return {
    ...finding,
    path: `${folder}/${finding.path}`,
    earlierPaths: finding.earlierPaths?.map((path) => `${folder}/${path}`),
    limitation: finding.limitation ??
      `Sessions that were started in ${
        oneLine(folder, 300)
      } are not searched: ask there for those.`,
  };
}

const withoutTrailers = (body = ""): string => body.replace(/^\w+(?:-\w+)+: .*$/gm, "").trim();

function shownCommit({ id, subject, body, author, authoredAt }: GitCommit): ShownCommit {
  const shortened = (text: string): string => oneLine(redact(firstWholeWords(text, 4000)), 400);
  return {
    id,
    subject: shortened(subject),
    body: shortened(withoutTrailers(body)) || undefined,
    author,
    at: isoTime(authoredAt),
  };
}

/**
 * Returns the words by which the quotes are chosen. They may go to a server, so they are redacted.
 */
function subjectOf({ path, text = "" }: Finding, commit: GitCommit | undefined): string {
  const body = withoutTrailers(commit?.body);
  const files = (path ? [path] : commit?.files ?? []).slice(0, 10).map((file) => basename(file));
  const parts = [text, commit?.subject ?? "", files.join(" "), body];
  return redact(parts.map((part) => firstWholeWords(part, 400)).join("\n"));
}

/** Looks up what was said in each linked session. */
async function describeLinks(
  call: Call,
  finding: Finding,
  links: FileLink[],
): Promise<LinkedSession[]> {
  if (links.length === 0) return [];
  const { context, project } = call;
  const isFileHistory = !finding.commit && !finding.line;
  // A session that only committed has less to tell than the session that made the edits.
  const narrator = isFileHistory
    ? undefined
    : links.find(({ edits }) => edits.length > 0) ?? links[0];
  // The code itself is never sent to a server.
  const shareable = memoryOf(context).hasLocalVault ? finding : { ...finding, text: "" };
  const changes = links.map((link) => ({
    session: link.session,
    subject: subjectOf(shareable, link.commit ?? finding.commit),
    line: shareable.text?.slice(0, 1000),
    times: link.times,
    entryIds: link.entryIds,
    editIds: link.edits.flatMap(({ id }) => id ?? []),
    isCommit: /^(?:committed|squashed|merged)$/.test(link.evidence),
    isDelegated: link.evidence === "subagent",
    maxBytes: link === narrator ? STORY_BYTES : SUMMARY_BYTES,
  }));
  const accounts = await memoryOf(context).run(accountsOperation, project, { changes });
  const teammateOf = teammateFinder(context, project);
  const sessions: LinkedSession[] = [];
  for (const [index, { id, author, ...account }] of accounts.entries()) {
    const link = links[index] as FileLink;
    const { confidence, evidence, times, commit } = link;
    // Several subagents lead to the same session.
    if (sessions.some((session) => session.id === id)) continue;
    sessions.push({
      id,
      confidence,
      evidence,
      at: isoTime(Math.max(...times)),
      teammate: await teammateOf(author),
      commit: commit && shownCommit(commit),
      commitFiles: evidence === "same-files" && finding.commit
        ? { edited: link.editedFiles ?? countEditedFiles(link), total: finding.commit.files.length }
        : undefined,
      ...account,
    });
  }
  return sessions;
}

async function recordsOn(
  call: Call,
  { path, earlierPaths = [] }: Finding,
): Promise<WhyAnswer["records"]> {
  if (!path) return [];
  const { context, project } = call;
  const paths = [path, ...earlierPaths];
  const teammateOf = teammateFinder(context, project);
  const records = await memoryOf(context).run(fileRecordsOperation, project, {
    paths,
    superprojects: project.checkout?.superprojects,
  });
  return await Promise.all(
    records.map(async ({ author, ...record }) => ({
      ...record,
      teammate: await teammateOf(author),
    })),
  );
}

/** Returns the answer for what was found, with at most `limit` sessions. */
async function answerFor(call: Call, finding: Finding, limit?: number): Promise<WhyAnswer> {
  const { links, commit, text, ...place } = finding;
  const shown = links.slice(0, limit ?? DEFAULT_LIMIT[commit || place.line ? "commit" : "file"]);
  const mayBeInParent = links.length === 0 && call.project.checkout?.superprojects;
  return {
    ...place,
    limitation: place.limitation ?? (mayBeInParent ? IN_SUBMODULE : undefined),
    text: text && redact(firstWholeWords(text, 1000)),
    commit: commit && shownCommit(commit),
    sessions: await describeLinks(call, finding, shown),
    more: links.length - shown.length,
    records: await recordsOn(call, finding),
  };
}

export async function explainCommit(
  call: Call,
  repository: Repository,
  commit: GitCommit,
  limit?: number,
): Promise<WhyAnswer> {
  const links = await traceCommit(repository, sessionSourceOf(call), commit);
  return await answerFor(call, { commit, links }, limit);
}

export const whyOperation = defineOperation({
  name: "why",
  description:
    "Name the session behind a commit, file or line: what the user asked and corrected, and what the agent concluded.",
  input: {
    target: described(nonEmptyText(4096), "COMMIT, FILE or FILE:LINE"),
    limit: optionalInteger(1, 200),
  },
  effect: "reads",
  runsBesideGit: true,
  idArguments: ["target"],
  async run(call, { target: typed, limit }): Promise<WhyAnswer> {
    const repository = openCallersRepository(call);
    const checkout = call.context.visitor ? undefined : call.project.checkout;
    const target = await resolveTarget(call.context.env, checkout, repository, typed);
    if ("path" in target) {
      const finding = await findForFile(call, target, typed);
      const { nested } = target;
      return await answerFor(
        call,
        nested && checkout ? fromParent(finding, nested, checkout) : finding,
        limit,
      );
    }
    // Only a repository can have resolved the target to a commit.
    return await explainCommit(call, repository as Repository, target, limit);
  },
  formatText: formatWhy,
});
