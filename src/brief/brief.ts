/**
 * Composes the brief: the text shown to a new session, most important parts first, within a byte
 * budget.
 */
import { type BranchStates, branchStatesFor } from "../handoff/branches/branch_states.ts";
import { surveyWork, type WorkSurvey } from "../handoff/choose_work.ts";
import { teammatesIn } from "../handoff/handoff.ts";
import { type Standpoint, standpointIn } from "../handoff/standpoint.ts";
import { fullHandoffLines, type HandoffSubject, isNeededInFull } from "../handoff/text.ts";
import { isSideQuestion } from "../handoff/unfinished.ts";
import type { Work } from "../handoff/work.ts";
import type { Context } from "../home/context.ts";
import { lessonsToTell } from "../lessons/on_branches.ts";
import { isHeld } from "../mirror/held.ts";
import { locatorFor } from "../projects/glob_locator.ts";
import type { Project } from "../projects/projects.ts";
import { byteLength, clip, count } from "../system/text.ts";
import {
  BRIEF_TAG,
  oneLine,
  sanitiseForModel,
  sanitiseLine,
  STORED_DATA_NOTICE,
  wrapAsStoredData,
} from "../text/sanitise.ts";
import { type Listing, listRecords, listSuperseded } from "../vault/records/listing.ts";
import { type Kind, recordId } from "../vault/records/record.ts";
import type { ModelText } from "./record_line.ts";
import { type BriefContents, layOut, MIN_RECORD_LINE_BYTES } from "./layout.ts";
import { type RankedRecord, rankRecords } from "./ranking.ts";
import { selectRecords } from "./selection.ts";
import { stillInForce, withoutLabelledCopies } from "./settled_records.ts";
import { DISTILL_LINE, isDistillDue, isInWhatWorks, saveReminderTime } from "./what_works.ts";
import type * as z from "zod/mini";
import type { BRIEF_REQUEST } from "./request_schemas.ts";

export type BriefRequest = z.infer<typeof BRIEF_REQUEST> & {
  /** Set for a brief that only a person reads. A due reminder is shown, and stays due. */
  isPreview?: boolean;
};

export interface Brief extends ModelText {
  /** The name of the session whose handoff the brief includes. */
  handoff?: string;
  /** Set when the handoff is in its short form of a few lines. */
  isHandoffShort?: boolean;
}

const BRIEFED_KINDS: Kind[] = ["trap", "decision", "preference", "plan", "spec", "fact"];
const MAX_OTHER_TASKS = 4;
/** How many of the work's most recently edited files are used to rank records by their paths. */
const MAX_RANKING_FILES = 12;

/** Returns the line that names the project and says how it was identified. */
export function identityLine({ id, name, by, remote, root }: Project, branch?: string): string {
  const identifiedBy = {
    remote: `its remote ${oneLine(remote ?? "", 100)}`,
    root: `its root commit ${oneLine(root ?? "", 64).slice(0, 10)}`,
    path: "its path",
    name: "its id",
  }[by];
  const branchText = branch ? `; branch ${oneLine(branch, 60)}` : "";
  return `Project ${oneLine(name, 60)} (id ${id}), identified by ${identifiedBy}${branchText}.`;
}

/** Returns the brief's last line, which counts the omitted records by kind. */
function leftOutLine(omitted: RankedRecord[], { unlisted, partial }: Listing): string {
  const amounts = new Map(BRIEFED_KINDS.map((kind) => [kind, 0]));
  for (const { kind, amount } of unlisted) amounts.set(kind, (amounts.get(kind) ?? 0) + amount);
  for (const { kind } of omitted) amounts.set(kind, (amounts.get(kind) ?? 0) + 1);
  const counts = [...amounts].flatMap(([kind, amount]) => amount > 0 ? count(amount, kind) : []);
  if (partial) counts.push("records not read yet");
  const omittedText = counts.length > 0 ? `Left out: ${counts.join(", ")}. ` : "";
  return `${omittedText}Ask carryover for more: search by words, get by id.`;
}

async function handoffSubjectOf(
  context: Context,
  project: Project,
  { git }: WorkSurvey,
  work: Work,
  standpoint: Standpoint,
): Promise<HandoffSubject> {
  return { work, git, standpoint, teammate: await teammatesIn(context, project, work) };
}

/** Answers a `handoffOnly` request: the full handoff of the named session, with no records. */
async function composeHandoffOnly(
  context: Context,
  project: Project,
  { budget, handoffOnly }: BriefRequest,
  standpoint: Standpoint,
): Promise<Brief> {
  const survey = await surveyWork(context, project, standpoint, handoffOnly);
  // A session that has started a task of its own by now should continue that task, so it gets no
  // handoff.
  const ownSession = standpoint.own && await survey.projectWork.readSession(standpoint.own);
  const hasOwnWork = ownSession && ownSession.tasks.length > 0 &&
    !isSideQuestion({ ...ownSession, turn: "ended" });
  if (!survey.current || hasOwnWork) return { text: "", ids: [] };
  const subject = await handoffSubjectOf(context, project, survey, survey.current, standpoint);
  const availableBytes = budget - byteLength(wrapAsStoredData(""));
  return {
    text: wrapAsStoredData(
      clip(fullHandoffLines(context.env, subject, availableBytes).join("\n"), availableBytes),
    ),
    ids: [],
  };
}

export async function composeBrief(
  context: Context,
  project: Project,
  request: BriefRequest,
): Promise<Brief> {
  const { trapsOnly, handoffOnly, exact, query, since } = request;
  const standpoint = request.standpoint ?? standpointIn(context, project);
  if (handoffOnly) return await composeHandoffOnly(context, project, request, standpoint);
  const survey = trapsOnly ? undefined : await surveyWork(context, project, standpoint);
  return await fillBrief(
    context,
    project,
    { ...request, standpoint },
    survey,
    branchStatesFor(context, project),
    !!(exact || query || since),
  );
}

/**
 * Picks the work for the handoff, and the other tasks that get one line each. With `since`, only
 * work that is newer than the model's earlier brief is included.
 */
async function chooseWorkToShow(
  context: Context,
  project: Project,
  { since, query, standpoint }: BriefRequest & { standpoint: Standpoint },
  survey: WorkSurvey | undefined,
): Promise<Pick<BriefContents, "handoff" | "isHandoffFull" | "otherTasks">> {
  if (!survey) return { otherTasks: [] };
  const { current, question, unfinished } = survey;
  const isNew = ({ name, at }: Work): boolean =>
    !since || (name !== since.session && at > since.at);
  const others = [...question ? [question] : [], ...unfinished]
    .filter((other) =>
      isNew(other) && other.name !== current?.name && !current?.earlierSessions.includes(other.name)
    );
  const otherTasks: HandoffSubject[] = [];
  for (const work of others.slice(0, MAX_OTHER_TASKS)) {
    otherTasks.push(await handoffSubjectOf(context, project, survey, work, standpoint));
  }
  if (!current || !isNew(current)) return { otherTasks };
  const handoff = await handoffSubjectOf(context, project, survey, current, standpoint);
  const isHandoffFull = isNeededInFull(handoff, context.env.now()) ||
    (!!query && !!(await import("../text/messages/classify.ts")).classifyMessage(query).resumes);
  return { handoff, isHandoffFull, otherTasks };
}

/**
 * Ranks the records and lays out the brief.
 *
 * Unless `needsAllRecords` is set, only a cached shortlist of the best records is loaded. The
 * function calls itself again with the full list if the shortlist ran out, or if a record's file
 * has changed since it was cached.
 */
async function fillBrief(
  context: Context,
  project: Project,
  request: BriefRequest & { standpoint: Standpoint },
  survey: WorkSurvey | undefined,
  branchStates: BranchStates,
  needsAllRecords: boolean,
): Promise<Brief> {
  const { budget, query, trapsOnly, since, exact, standpoint: { branch, folder } } = request;
  const kinds = trapsOnly ? ["trap"] as const : BRIEFED_KINDS;
  const projectWork = survey?.projectWork;
  const { handoff, isHandoffFull, otherTasks } = await chooseWorkToShow(
    context,
    project,
    request,
    survey,
  );
  const lessons = trapsOnly || since
    ? []
    : await lessonsToTell(context, project.id, branchStates, isInWhatWorks);
  const paths = handoff?.work.files.slice(0, MAX_RANKING_FILES) ?? [];
  const locator = locatorFor(context, project);
  const listing = await listRecords(
    context,
    project.id,
    needsAllRecords ? { kinds, quick: !exact } : { kinds, bestFor: paths, locator },
  );
  const { superprojects } = request.standpoint;
  const parentTraps = superprojects
    ? await (await import("./parent_traps.ts"))
      .parentTrapsForBrief(context, project.id, superprojects, { locator, quick: !exact })
    : [];
  const superseded = await listSuperseded(context, project.id, kinds);
  const inForce = (await stillInForce(superseded, branchStates))
    .map((record) => ({ ...record, status: "active" }));
  const held = new Set(request.held);
  const unheld = listing.records.filter((record) => !isHeld(record, held));
  const candidates = [...unheld, ...inForce, ...parentTraps];
  let ranked = await rankRecords(context, project.id, candidates, { query, paths, locator });
  if (since) ranked = ranked.filter(({ updated }) => updated > since.at);

  const identity = identityLine(project, branch);
  // A notice may contain a file name chosen by a teammate, so it is sanitised. It may also contain
  // a command, so it must not be truncated or have its spacing changed.
  const notices = request.notices?.map((notice) => sanitiseForModel(sanitiseLine(notice))) ?? [];
  if (
    ranked.length + otherTasks.length + lessons.length === 0 && !handoff && !listing.partial &&
    listing.unlisted.length === 0
  ) {
    const summary = unheld.length < listing.records.length
      ? "Nothing beyond your own memory yet."
      : "No memory yet.";
    const lines = [
      [`<${BRIEF_TAG}>${identity}`, ...notices.length > 0 ? [STORED_DATA_NOTICE] : [], ...notices]
        .join(" "),
      `${summary} Save traps and decisions with carryover's remember.</${BRIEF_TAG}>`,
    ];
    const [first = "", second = ""] = lines;
    const text = `${clip(first, budget - byteLength(second) - 1)}\n${second}`;
    return { text: trapsOnly || since ? "" : text, ids: [] };
  }
  const head = [`<${BRIEF_TAG}>`, `${identity}${since ? " New since your last brief:" : ""}`];
  const isReminderDue = request.reminds && projectWork && !since &&
    budget > 10 * DISTILL_LINE.length &&
    isDistillDue(context, project.id, projectWork.recent);
  const longestFooter = `${isReminderDue ? `${DISTILL_LINE}\n` : ""}${
    leftOutLine(ranked, listing)
  }\n</${BRIEF_TAG}>`;
  const fixedBytes = (): number => byteLength([...head, longestFooter].join("\n"));
  for (const line of [STORED_DATA_NOTICE, ...notices]) {
    if (fixedBytes() + byteLength(line) < budget / 2) head.push(line);
    else if (line === STORED_DATA_NOTICE) break;
  }
  const records = await selectRecords(
    await withoutLabelledCopies(ranked, branchStates),
    locator,
    Math.ceil(budget / MIN_RECORD_LINE_BYTES),
  );
  const page = await layOut(
    context,
    project,
    { records, handoff, isHandoffFull, otherTasks, lessons, branchStates, folder },
    budget - fixedBytes(),
  );
  const isOmitted = (item: RankedRecord): boolean => !page.shownIds.has(recordId(item));
  const omitted = ranked.filter(isOmitted);
  const omittedCandidates = [...records.critical, ...records.notes, ...records.plans].filter(
    isOmitted,
  );
  // If every shortlisted record of a kind fit, unlisted records might fit too, so load the full
  // list.
  const isShortlistExhausted = listing.unlisted.some(({ owner, kind, complete }) =>
    kind !== "fact" && !complete &&
    !omittedCandidates.some((item) => item.kind === kind && item.owner === owner)
  );
  if (isShortlistExhausted || (page.isListingOutdated && !exact)) {
    return await fillBrief(
      context,
      project,
      { ...request, exact: page.isListingOutdated },
      survey,
      branchStates,
      true,
    );
  }
  const reminder =
    isReminderDue && (request.isPreview || await saveReminderTime(context, project.id))
      ? [DISTILL_LINE]
      : [];
  const body = [...head, ...page.lines, ...reminder, leftOutLine(omitted, listing)].join("\n");
  const closingTag = `\n</${BRIEF_TAG}>`;
  return {
    text: clip(body, budget - closingTag.length) + closingTag,
    ids: [...page.shownIds],
    handoff: handoff?.work.name,
    isHandoffShort: handoff && !isHandoffFull,
  };
}
