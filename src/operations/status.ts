/** The `status` operation: the project's identity, how much memory it has, and any problems. */
import { identityLine } from "../brief/brief.ts";
import { isIgnored } from "../capture/consent.ts";
import { listQueued } from "../capture/queue.ts";
import { surveyWork } from "../handoff/choose_work.ts";
import { toHandoff } from "../handoff/handoff.ts";
import { IGNORED_FOLDER_NOTICE } from "../home/ignore.ts";
import { memoryOf } from "./routing/memory.ts";
import { autoSyncProblems } from "../sync/auto_sync_status.ts";
import { describeRemote, remoteStatuses } from "../sync/remote_status.ts";
import { currentSyncStatuses, syncStatusLines } from "../sync/status.ts";
import { describeError } from "../system/errors.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { count } from "../system/text.ts";
import { formatAge } from "../system/time.ts";
import { oneLine } from "../text/sanitise.ts";
import { hasVisibleRecords, listRecords } from "../vault/records/listing.ts";
import { isRetiredStatus, KINDS } from "../vault/records/record.ts";
import { warningsOf } from "../vault/records/warnings.ts";
import { sessionNames } from "../vault/sessions/session.ts";
import { defineOperation } from "./user_operation.ts";
import { reviewItems } from "./review_items.ts";

export const statusOperation = defineOperation({
  name: "status",
  description: "Show which project this is and how much memory it has.",
  input: {},
  effect: "reads",
  workContext: () => ({ git: true }),
  globs: () => "stored",
  async run({ context, project: projectWithCheckout, caller: { branch, standpoint = {} } }) {
    const { checkout: _checkout, ...project } = projectWithCheckout;
    const { env, config } = context;
    const listing = await listRecords(context, project.id);
    const liveRecords = listing.records.filter(({ status }) => !isRetiredStatus(status));
    const records = Object.fromEntries(
      (hasVisibleRecords(env, project.id) ? KINDS : [])
        .map((kind) => [kind, liveRecords.filter((record) => record.kind === kind).length]),
    );
    const review = await reviewItems({ context, project: projectWithCheckout }, listing.records);
    const { current: work } = await surveyWork(context, projectWithCheckout, standpoint);
    const handoff = work && toHandoff(work);
    const [syncStatus] = await currentSyncStatuses(context, project.id);
    const remoteProblems: string[] = [];
    const remotes = context.visitor ? undefined : await remoteStatuses(context, project.id)
      .catch((error) => void remoteProblems.push(describeError(error)));
    return {
      project,
      branch,
      mode: config.mode,
      ignored: isIgnored(context, projectWithCheckout.checkout?.top),
      records,
      sessions: sessionNames(env, project.id).length,
      handoff: handoff ? { session: handoff.session, host: handoff.host, at: handoff.at } : null,
      queued: listQueued(env, project.id).filter(({ waiting }) => waiting).length +
        memoryOf(context).unsentProjects().length,
      review: review.length,
      behind: syncStatus?.behind,
      ahead: syncStatus?.ahead,
      remotes,
      problems: [
        ...config.problems,
        ...remoteProblems,
        ...syncStatus ? syncStatusLines(syncStatus) : [],
        ...context.visitor ? [] : autoSyncProblems(context),
        ...listing.damaged.map(({ path, problem }) => `Skipped ${path}: ${problem}`),
        ...warningsOf(env, listing.records).map(({ path, problem }) => `Check ${path}: ${problem}`),
      ],
    };
  },
  formatText(status, now) {
    const { project, branch, mode, records, sessions, handoff, queued, review, problems } = status;
    const kinds = Object.entries(records).filter(([, amount]) => amount > 0).map(([kind, amount]) =>
      count(amount, kind)
    );
    return [
      identityLine(project, branch),
      ...status.ignored ? [IGNORED_FOLDER_NOTICE] : [],
      `Records: ${kinds.join(", ") || "none"}. Sessions: ${sessions}. Mode: ${mode}.`,
      ...handoff
        ? [`Last handoff: ${oneLine(handoff.host, 40)}, ${formatAge(handoff.at, now)}.`]
        : [],
      ...status.remotes?.map((remote) => oneLine(`Syncs with ${describeRemote(remote)}.`, 600)) ??
        [],
      ...queued > 0 ? [`Waiting in the queue: ${queued}.`] : [],
      ...review > 0
        ? [`To review: ${review}. Run: ${pasteableCommand(["review"], project.id)}`]
        : [],
      ...problems.map((problem) => oneLine(problem, 600)),
    ].join("\n");
  },
});
