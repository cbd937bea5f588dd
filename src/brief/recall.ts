/**
 * Finds the records that are relevant to a user's prompt. Nothing is shown unless a record shares
 * significant terms with the prompt.
 */
import { branchStatesFor } from "../handoff/branches/branch_states.ts";
import type { Context } from "../home/context.ts";
import { isHeld } from "../mirror/held.ts";
import { locatorFor } from "../projects/glob_locator.ts";
import type { Project } from "../projects/projects.ts";
import { findRecords, headingOf } from "../search/index/record_index.ts";
import type { AdaptedQuery } from "../search/index/word_forms.ts";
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

type RecordWithOwner = AnnotatedRecord & Pick<RecordAddress, "owner">;

const MAX_PROMPT_TERMS = 40;
/** How many search results are read at first, and at most. */
const CANDIDATE_COUNTS = { initial: 8, max: 80 };
const INDEXING_TIMEOUT_MS = 250;
/** The score of roughly two significant terms, one of them in the title. */
const MIN_SCORE = 1.25;
/** This many shared words of another language are unlikely to be all filler. */
const MANY_FOREIGN_TERMS = 5;

/**
 * Whether a record may share nothing but filler with a prompt in another language. No list has all
 * of a language's filler, so a few shared words in the body prove little, unless they are most of
 * the prompt. A word of the heading, an identifier or an English word is better evidence.
 */
function mayShareOnlyFiller(
  { terms, foreignTerms }: AdaptedQuery,
  heading: Set<string>,
  body: Set<string>,
): boolean {
  if (!foreignTerms?.size) return false;
  const shared = terms.filter((term) => heading.has(term) || body.has(term));
  // Character pairs overlap, so a pair counts as half a word.
  const wordCount = shared.reduce((count, term) => count + (term.length > 2 ? 1 : 0.5), 0);
  return wordCount < MANY_FOREIGN_TERMS && shared.length <= terms.length / 2 &&
    shared.every((term) => foreignTerms.has(term) && !heading.has(term));
}

/**
 * Scores how strongly a record is about the prompt. `weights` has the weight of each of the
 * prompt's terms.
 */
function relevanceScore(
  record: MemoryRecord,
  weights: Map<string, number>,
  query: AdaptedQuery,
): number {
  const termsOf = termExtractorFor([...weights.keys()], query.forms);
  const heading = new Set(termsOf(headingOf(record)));
  const words = termsOf(record.body);
  const body = new Set(words);
  if (mayShareOnlyFiller(query, heading, body)) return 0;
  // A long body is likely to contain any given word by chance, so a match in it counts for less.
  const bodyMatchWeight = 0.6 * Math.min(1, Math.sqrt(80 / Math.max(1, words.length)));
  let matchedWeight = 0;
  let totalWeight = 0;
  for (const [term, weight] of weights) {
    matchedWeight += weight * (heading.has(term) ? 1 : body.has(term) ? bodyMatchWeight : 0);
    totalWeight += weight;
  }
  // Scale by length: a short prompt has few terms that could match, and a long prompt has many.
  const lengthFactor = Math.min(1.6, Math.max(0.5, Math.sqrt(3.5 / totalWeight)));
  // A single shared term is probably chance and gets no boost, unless it is nearly the whole
  // prompt.
  return matchedWeight *
    (matchedWeight > 1 || totalWeight <= 1.25 ? lengthFactor : Math.min(1, lengthFactor));
}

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

/** Returns a reminder with the records that best match the prompt and have not been shown yet. */
export async function recall(
  context: Context,
  project: Project,
  { prompt, had: shownKeys, held }: z.infer<typeof RECALL_REQUEST>,
): Promise<ModelText> {
  const text = prompt.slice(0, LIMITS.queryCharacters);
  const promptTerms = queryTerms(text).slice(0, MAX_PROMPT_TERMS);
  const significantTerms = promptTerms.filter((term) =>
    !COMMON_STEMS.has(term) && !/^\d{1,2}$|^[a-z]$/.test(term)
  );
  if (significantTerms.length === 0) return { text: "", ids: [] };
  const { query, addresses, documentFrequency, total } = await findRecords(
    context,
    project.id,
    {
      text,
      isPrompt: true,
      terms: significantTerms,
      limit: CANDIDATE_COUNTS.max + Math.min(shownKeys.length, 40),
      quick: true,
      timeoutMs: INDEXING_TIMEOUT_MS,
    },
  );
  // Leave out the terms that turned out to be stop words of another language.
  const terms = promptTerms.filter((term) =>
    query.terms.includes(term) || !significantTerms.includes(term)
  );
  const wasShown = (address: RecordAddress): boolean =>
    shownKeys.includes(shownKeyOf(recordId(address)));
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
  /**
   * Adds a score to each record. The `ignored` records do not count towards a term's document
   * frequency.
   */
  const score = <T extends AnnotatedRecord>(records: T[], ignored: AnnotatedRecord[] = []) => {
    const termsOf = termExtractorFor(query.terms, query.forms);
    const ignoredTermLists = ignored.map((record) =>
      termsOf(`${headingOf(record)} ${record.body}`)
    );
    const weights = new Map(terms.map((term) => {
      const frequency = documentFrequency.get(term);
      if (frequency === undefined) return [term, 0.25];
      // A term that occurs in many records is weak evidence for any one of them.
      const excessFrequency = frequency - ignoredTermLists.filter((terms) =>
        terms.includes(term)
      ).length - 3;
      return [term, 1 / (1 + 12 * Math.max(0, excessFrequency) / (total + 50))];
    }));
    return records.map((record) => ({
      ...record,
      score: relevanceScore(record, weights, query),
    }));
  };
  const locator = locatorFor(context, project);
  const staleOrDuplicateAmong = async (records: RecordWithOwner[]): Promise<AnnotatedRecord[]> => {
    const live = (await withCurrentPaths(records, locator)).filter(({ stale }) => !stale);
    const distinct = new Set((await withoutDuplicates(live, [])).map(({ id }) => id));
    return records.filter(({ id }) => !distinct.has(id));
  };

  const unseen = await withoutHeld(
    context,
    addresses.filter((address) => !wasShown(address)),
    held,
  );
  const firstResults = await readOpenRecords(unseen.slice(0, CANDIDATE_COUNTS.initial));
  let scored = score(firstResults);
  // Duplicates and stale records can crowd out other matches, and make their own terms look common.
  // If the first results include any, read more results and score again, discounting those records.
  const uniformWeights = new Map(
    terms.map((term) => [term, documentFrequency.has(term) ? 1 : 0.25]),
  );
  const likelyMatches = firstResults.filter((record) =>
    relevanceScore(record, uniformWeights, query) >= MIN_SCORE
  );
  if (likelyMatches.length > 3 && (await staleOrDuplicateAmong(likelyMatches)).length > 0) {
    const allResults = [
      ...firstResults,
      ...await readOpenRecords(unseen.slice(CANDIDATE_COUNTS.initial)),
    ];
    scored = score(allResults, await staleOrDuplicateAmong(allResults));
  }
  scored.sort((a, b) => b.score - a.score);
  const threshold = Math.max(MIN_SCORE, (scored[0]?.score ?? 0) / 2);
  const matches = await withCurrentPaths(scored.filter(({ score }) => score >= threshold), locator);
  if (matches.length === 0) return { text: "", ids: [] };
  const stalePenalty = ({ stale, severity }: AnnotatedRecord): number =>
    Number(!!stale && severity !== "critical");
  const alreadyShown = await readOpenRecords(addresses.filter(wasShown));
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
