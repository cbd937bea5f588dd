/**
 * Composes the brief: the text shown to a new session, most important parts first, within a byte
 * budget.
 */
import { type Survey, surveyWork } from "../handoff/choice.ts";
import { teammatesIn } from "../handoff/handoff.ts";
import { type Standpoint, standpointIn } from "../handoff/standpoint.ts";
import { fullLines, isNeededInFull, type Subject } from "../handoff/text.ts";
import { isSideQuestion } from "../handoff/unfinished.ts";
import type { Work } from "../handoff/work.ts";
import type { Context } from "../home/context.ts";
import { lessonsOf } from "../lessons/look_up.ts";
import { locatorFor } from "../projects/locator.ts";
import type { Project } from "../projects/projects.ts";
import { byteLength, clip, count } from "../system/text.ts";
import { FRAME, framed, inert, oneLine, STORED_DATA, visibleLine } from "../text/sanitise.ts";
import { type Listing, listRecords } from "../vault/records/listing.ts";
import { type Kind, recordId } from "../vault/records/record.ts";
import type { ModelText } from "./items.ts";
import { type Contents, layOut, SMALLEST_ITEM } from "./layout.ts";
import { type Ranked, rankRecords } from "./ranking.ts";
import { selectRecords } from "./selection.ts";
import { DISTILL_LINE, isDistillDue, noteReminded } from "./what_works.ts";
import type * as z from "zod/mini";
import type { BRIEF_REQUEST } from "./request_schemas.ts";

export type BriefRequest = z.infer<typeof BRIEF_REQUEST>;

export interface Brief extends ModelText {
  /** The name of the session whose handoff the brief includes. */
  handoff?: string;
  /** Set when the handoff is in its short form of a few lines. */
  isHandoffShort?: boolean;
}

const BRIEFED: Kind[] = ["trap", "decision", "preference", "plan", "spec", "fact"];
const OTHER_TASKS = 4;
/** How many of the work's most recently edited files are used to rank records by their paths. */
const RANKING_FILES = 12;

/** Returns the line that names the project and says how it was identified. */
export function identityLine({ id, name, by, remote, root }: Project, branch?: string): string {
  const how = {
    remote: `its remote ${oneLine(remote ?? "", 100)}`,
    root: `its root commit ${oneLine(root ?? "", 64).slice(0, 10)}`,
    path: "its path",
    name: "its id",
  }[by];
  const where = branch ? `; branch ${oneLine(branch, 60)}` : "";
  return `Project ${oneLine(name, 60)} (id ${id}), identified by ${how}${where}.`;
}

/** Returns the brief's last line, which counts the omitted records by kind. */
function leftOutLine(left: Ranked[], { unlisted, partial }: Listing): string {
  const amounts = new Map(BRIEFED.map((kind) => [kind, 0]));
  for (const { kind, amount } of unlisted) amounts.set(kind, (amounts.get(kind) ?? 0) + amount);
  for (const { kind } of left) amounts.set(kind, (amounts.get(kind) ?? 0) + 1);
  const counts = [...amounts].flatMap(([kind, amount]) => amount > 0 ? count(amount, kind) : []);
  if (partial) counts.push("records not read yet");
  const what = counts.length > 0 ? `Left out: ${counts.join(", ")}. ` : "";
  return `${what}Ask carryover for more: search by words, get by id.`;
}

async function subjectOf(
  context: Context,
  project: Project,
  { git }: Survey,
  work: Work,
  standpoint: Standpoint,
): Promise<Subject> {
  return { work, git, standpoint, teammate: await teammatesIn(context, project, work) };
}

/** Answers a `handoffOnly` request: the full handoff of the named session, with no records. */
async function handoffAlone(
  context: Context,
  project: Project,
  { budget, handoffOnly }: BriefRequest,
  standpoint: Standpoint,
): Promise<Brief> {
  const survey = await surveyWork(context, project, standpoint, handoffOnly);
  // A session that has started a task of its own by now should continue that task, so it gets no
  // handoff.
  const own = standpoint.own && await survey.work.read(standpoint.own);
  const hasOwnWork = own && own.tasks.length > 0 && !isSideQuestion({ ...own, turn: "ended" });
  if (!survey.current || hasOwnWork) return { text: "", ids: [] };
  const subject = await subjectOf(context, project, survey, survey.current, standpoint);
  const room = budget - byteLength(framed(""));
  return { text: framed(clip(fullLines(context.env, subject, room).join("\n"), room)), ids: [] };
}

export async function composeBrief(
  context: Context,
  project: Project,
  request: BriefRequest,
): Promise<Brief> {
  const { trapsOnly, handoffOnly, exact, query, since } = request;
  const standpoint = request.standpoint ?? standpointIn(context, project);
  if (handoffOnly) return await handoffAlone(context, project, request, standpoint);
  const survey = trapsOnly ? undefined : await surveyWork(context, project, standpoint);
  return await fillBrief(
    context,
    project,
    { ...request, standpoint },
    survey,
    !!(exact || query || since),
  );
}

/**
 * Picks the work for the handoff, and the other tasks that get one line each. With `since`, only
 * work that is newer than the model's earlier brief is included.
 */
async function workToTell(
  context: Context,
  project: Project,
  { since, query, standpoint }: BriefRequest & { standpoint: Standpoint },
  survey: Survey | undefined,
): Promise<Pick<Contents, "handoff" | "isHandoffFull" | "otherTasks">> {
  if (!survey) return { otherTasks: [] };
  const { current, question, unfinished } = survey;
  const isNew = ({ name, at }: Work): boolean =>
    !since || (name !== since.session && at > since.at);
  const others = [...question ? [question] : [], ...unfinished]
    .filter((one) =>
      isNew(one) && one.name !== current?.name && !current?.before.includes(one.name)
    );
  const otherTasks: Subject[] = [];
  for (const work of others.slice(0, OTHER_TASKS)) {
    otherTasks.push(await subjectOf(context, project, survey, work, standpoint));
  }
  if (!current || !isNew(current)) return { otherTasks };
  const handoff = await subjectOf(context, project, survey, current, standpoint);
  const isHandoffFull = isNeededInFull(handoff, context.env.now()) ||
    (!!query && !!(await import("../text/messages/classify.ts")).weigh(query).resumes);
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
  survey: Survey | undefined,
  needsAll: boolean,
): Promise<Brief> {
  const { budget, query, trapsOnly, since, exact, standpoint: { branch, folder } } = request;
  const kinds = trapsOnly ? ["trap"] as const : BRIEFED;
  const work = survey?.work;
  const { handoff, isHandoffFull, otherTasks } = await workToTell(
    context,
    project,
    request,
    survey,
  );
  const lessons = trapsOnly || since ? [] : (await lessonsOf(context, project.id)).lessons;
  const paths = handoff?.work.files.slice(0, RANKING_FILES) ?? [];
  const locator = locatorFor(context, project);
  const listing = await listRecords(
    context,
    project.id,
    needsAll ? { kinds, quick: !exact } : { kinds, bestFor: paths, locator },
  );
  let ranked = await rankRecords(context, project.id, listing.records, { query, paths, locator });
  if (since) ranked = ranked.filter(({ updated }) => updated > since.at);

  const identity = identityLine(project, branch);
  // A notice may contain a file name chosen by a teammate, so it is sanitised. It may also contain
  // a command, so it must not be truncated or have its spacing changed.
  const notices = request.notices?.map((notice) => inert(visibleLine(notice))) ?? [];
  if (
    ranked.length + otherTasks.length + lessons.length === 0 && !handoff && !listing.partial &&
    listing.unlisted.length === 0
  ) {
    const lines = [
      [`<${FRAME}>${identity}`, ...notices.length > 0 ? [STORED_DATA] : [], ...notices].join(" "),
      `No memory yet. Save traps and decisions with carryover's remember.</${FRAME}>`,
    ];
    const [first = "", second = ""] = lines;
    const text = `${clip(first, budget - byteLength(second) - 1)}\n${second}`;
    return { text: trapsOnly || since ? "" : text, ids: [] };
  }
  const head = [`<${FRAME}>`, `${identity}${since ? " New since your last brief:" : ""}`];
  const isDue = request.reminds && work && !since && budget > 10 * DISTILL_LINE.length &&
    isDistillDue(context, project.id, work.recent);
  const longestEnd = `${isDue ? `${DISTILL_LINE}\n` : ""}${
    leftOutLine(ranked, listing)
  }\n</${FRAME}>`;
  const fixed = (): number => byteLength([...head, longestEnd].join("\n"));
  for (const line of [STORED_DATA, ...notices]) {
    if (fixed() + byteLength(line) < budget / 2) head.push(line);
    else if (line === STORED_DATA) break;
  }
  const records = await selectRecords(ranked, locator, Math.ceil(budget / SMALLEST_ITEM));
  const page = await layOut(
    context,
    project,
    { records, handoff, isHandoffFull, otherTasks, lessons, folder },
    budget - fixed(),
  );
  const isLeft = (item: Ranked): boolean => !page.shown.has(recordId(item));
  const left = ranked.filter(isLeft);
  const waiting = [...records.critical, ...records.notes, ...records.work].filter(isLeft);
  // If every shortlisted record of a kind fit, unlisted records might fit too, so load the full
  // list.
  const ranOut = listing.unlisted.some(({ owner, kind, complete }) =>
    kind !== "fact" && !complete &&
    !waiting.some((item) => item.kind === kind && item.owner === owner)
  );
  if (ranOut || (page.outdated && !exact)) {
    return await fillBrief(context, project, { ...request, exact: page.outdated }, survey, true);
  }
  const reminder = isDue && await noteReminded(context, project.id) ? [DISTILL_LINE] : [];
  const body = [...head, ...page.lines, ...reminder, leftOutLine(left, listing)].join("\n");
  const close = `\n</${FRAME}>`;
  return {
    text: clip(body, budget - close.length) + close,
    ids: [...page.shown],
    handoff: handoff?.work.name,
    isHandoffShort: handoff && !isHandoffFull,
  };
}
