/**
 * Finds the records that are relevant to a user's prompt. Nothing is shown unless a record shares
 * significant terms with the prompt.
 */
import { branchStatesFor } from "../handoff/branches/branch_states.ts";
import type { Context } from "../home/context.ts";
import { isHeld } from "../mirror/held.ts";
import { locatorFor } from "../projects/glob_locator.ts";
import type { Project } from "../projects/projects.ts";
import { headingOf } from "../search/index/folder_index.ts";
import { type OpenCandidates, withCandidates } from "../search/index/record_index.ts";
import { queryTerms, termExtractorFor } from "../search/terms.ts";
import { LIMITS } from "../system/limits.ts";
import { recordWording } from "../vault/records/duplicates.ts";
import { readRecords } from "../vault/records/files.ts";
import { listSuperseded } from "../vault/records/listing.ts";
import { visibilityTest } from "../vault/records/personal.ts";
import {
  isOpen,
  type MemoryRecord,
  type RecordAddress,
  recordId,
} from "../vault/records/record.ts";
import { withCurrentPaths } from "../vault/records/stale.ts";
import type { AnnotatedRecord, ModelText } from "./record_line.ts";
import { relevanceScore, scoreOfTerms, type TermWeights } from "./relevance.ts";
import { formatReminder, shownKeyOf, withoutDuplicates } from "./reminders.ts";
import { stillInForce } from "./settled_records.ts";
import type * as z from "zod/mini";
import type { RECALL_REQUEST } from "./request_schemas.ts";

/** Stems of words that are common in requests on any subject. */
const COMMON_STEMS = new Set(
  (`add alwai anoth app ask back bad best better break bug call chang check code come creat current
  data dai differ done each end error everi exampl explain fail few file find first fix folder
  function get give go good help instead issu keep know last leav let like line list littl long look
  lot make mani mean messag method more move much must name need never new next now number off ok
  old on onli page part problem project put quick read remov renam repo right run sai see seem set
  show simpl small someth start still stop sure take tell test thank thing think time todai top tri
  try two type under updat us user valu version wai want well why without work write wrong ye`)
    .split(/\s+/),
);

const isSignificant = (term: string): boolean =>
  !COMMON_STEMS.has(term) && !/^\d{1,2}$|^[a-z]$/.test(term);

type RecallRequest = z.infer<typeof RECALL_REQUEST>;
type RecordWithOwner = AnnotatedRecord & Pick<RecordAddress, "owner">;

const MAX_PROMPT_TERMS = 40;
/** How many search results are read at first, and at most. */
const CANDIDATE_COUNTS = { initial: 8, max: 80 };
const INDEXING_TIMEOUT_MS = 250;
/** The score of roughly two significant terms, one of them in the title. */
const MIN_SCORE = 1.25;
/** This many likely matches can crowd another match out of a reminder. */
const MIN_CROWD = 4;

/**
 * Leaves out the records that the model has in its host's own memory. Only as many records are read
 * as it takes to find the first candidates.
 */
async function withoutHeld(
  { env }: Context,
  addresses: RecordAddress[],
  heldKeys: string[] | undefined,
): Promise<RecordAddress[]> {
  const held = new Set(heldKeys);
  if (held.size === 0) return addresses;
  const kept: RecordAddress[] = [];
  for (const address of addresses) {
    const [record] = await readRecords(env, [address]);
    if (record && !isHeld({ ...record, wording: recordWording(record) }, held)) kept.push(address);
    if (kept.length === CANDIDATE_COUNTS.initial) break;
  }
  return kept;
}

/** `promptTerms` are all of the prompt's terms, including those that were not looked up. */
async function reminderFrom(
  context: Context,
  project: Project,
  { had: shownKeys, held }: RecallRequest,
  promptTerms: string[],
  { query, addresses, documentFrequency, total, indexedTerms }: OpenCandidates,
): Promise<ModelText> {
  // Leave out the terms that turned out to be stop words of another language.
  const terms = promptTerms.filter((term) => query.terms.includes(term) || !isSignificant(term));
  const { shown = [], notShown = [] } = Object.groupBy(
    addresses,
    (address) => shownKeys.includes(shownKeyOf(recordId(address))) ? "shown" : "notShown",
  );
  const isVisible = visibilityTest(context);
  const branchStates = branchStatesFor(context, project);
  const holds = async ({ id, kind, status }: MemoryRecord): Promise<boolean> => {
    if (status !== "superseded") return isOpen(status);
    const superseded = await listSuperseded(context, project.id, [kind]);
    const same = superseded.filter((record) => recordId(record) === id);
    return (await stillInForce(same, branchStates)).length > 0;
  };
  const readOpenRecords = async (chosen: RecordAddress[]): Promise<RecordWithOwner[]> => {
    const openRecords: RecordWithOwner[] = [];
    for (const address of chosen) {
      const [record] = await readRecords(context.env, [address]);
      if (!record || !isVisible({ ...address, ...record }) || !await holds(record)) continue;
      openRecords.push({ ...record, owner: address.owner });
    }
    return openRecords;
  };
  /** Weighs the terms. The `ignored` records do not count towards a term's document frequency. */
  const weighTerms = (ignored: AnnotatedRecord[] = []): TermWeights => {
    const ignoredTermLists = ignored.map((record) =>
      termExtractorFor(query.terms, query.forms)(`${headingOf(record)} ${record.body}`)
    );
    return new Map(terms.map((term) => {
      const frequency = documentFrequency.get(term);
      if (frequency === undefined) return [term, 0.25];
      // A term that occurs in many records is weak evidence for any one of them.
      const excessFrequency = frequency - ignoredTermLists.filter((terms) =>
        terms.includes(term)
      ).length - 3;
      return [term, 1 / (1 + 12 * Math.max(0, excessFrequency) / (total + 50))];
    }));
  };
  const score = (records: RecordWithOwner[], weights: TermWeights) =>
    records.map((record) => ({ ...record, score: relevanceScore(record, weights, query) }));
  const locator = locatorFor(context, project);
  const staleOrDuplicateAmong = async (records: RecordWithOwner[]): Promise<AnnotatedRecord[]> => {
    const live = (await withCurrentPaths(records, locator)).filter(({ stale }) => !stale);
    const distinct = new Set((await withoutDuplicates(live, [])).map(({ id }) => id));
    return records.filter(({ id }) => !distinct.has(id));
  };

  const unseen = await withoutHeld(
    context,
    notShown,
    held,
  );
  const first = unseen.slice(0, CANDIDATE_COUNTS.initial);
  const termsInIndex = first.map((address) => indexedTerms(address, terms));
  /** Leaves out the first candidates that, by the index alone, cannot score enough. */
  const worthReading = (weights: TermWeights): RecordAddress[] =>
    first.filter((_, position) => {
      const found = termsInIndex[position];
      return !found || scoreOfTerms(found, weights) >= MIN_SCORE;
    });
  // Duplicates and stale records can crowd out other matches, and make their own terms look common.
  // If the first results include any, read more results and score again, discounting those records.
  const uniformWeights = new Map(
    terms.map((term) => [term, documentFrequency.has(term) ? 1 : 0.25]),
  );
  const mayBeCrowded = worthReading(uniformWeights).length >= MIN_CROWD;
  const weights = weighTerms();
  const firstResults = await readOpenRecords(mayBeCrowded ? first : worthReading(weights));
  let scored = score(firstResults, weights);
  const likelyMatches = mayBeCrowded
    ? firstResults.filter((record) => relevanceScore(record, uniformWeights, query) >= MIN_SCORE)
    : [];
  if (
    likelyMatches.length >= MIN_CROWD && (await staleOrDuplicateAmong(likelyMatches)).length > 0
  ) {
    const allResults = [
      ...firstResults,
      ...await readOpenRecords(unseen.slice(CANDIDATE_COUNTS.initial)),
    ];
    scored = score(allResults, weighTerms(await staleOrDuplicateAmong(allResults)));
  }
  scored.sort((a, b) => b.score - a.score);
  const threshold = Math.max(MIN_SCORE, (scored[0]?.score ?? 0) / 2);
  const matches = await withCurrentPaths(scored.filter(({ score }) => score >= threshold), locator);
  if (matches.length === 0) return { text: "", ids: [] };
  const stalePenalty = ({ stale, severity }: AnnotatedRecord): number =>
    Number(!!stale && severity !== "critical");
  const alreadyShown = await readOpenRecords(shown);
  const relevant = await withoutDuplicates(
    matches.sort((a, b) => stalePenalty(a) - stalePenalty(b)),
    alreadyShown,
    branchStates,
  );
  return formatReminder(
    context,
    project,
    "Stored notes that may bear on this request:",
    relevant,
    branchStates,
  );
}

/** Returns a reminder with the records that best match the prompt and have not been shown yet. */
export async function recall(
  context: Context,
  project: Project,
  request: RecallRequest,
): Promise<ModelText> {
  const text = request.prompt.slice(0, LIMITS.queryCharacters);
  const promptTerms = queryTerms(text).slice(0, MAX_PROMPT_TERMS);
  const terms = promptTerms.filter(isSignificant);
  if (terms.length === 0) return { text: "", ids: [] };
  const limit = CANDIDATE_COUNTS.max + Math.min(request.had.length, 40);
  return await withCandidates(
    context,
    project.id,
    { text, isPrompt: true, terms, limit, quick: true, timeoutMs: INDEXING_TIMEOUT_MS },
    (candidates) => reminderFrom(context, project, request, promptTerms, candidates),
  );
}
