/**
 * Finds the records that are relevant to a user's prompt. Nothing is shown unless a record shares
 * significant terms with the prompt.
 */
import type { Context } from "../home/context.ts";
import { locatorFor } from "../projects/locator.ts";
import type { Project } from "../projects/projects.ts";
import { findRecords, headingOf } from "../search/index/record_index.ts";
import { queryTerms, termsAmong } from "../search/terms.ts";
import { LIMITS } from "../system/limits.ts";
import { readRecords } from "../vault/records/files.ts";
import { visibilityTest } from "../vault/records/personal.ts";
import { type Address, isOpen, type MemoryRecord, recordId } from "../vault/records/record.ts";
import { placeRecords } from "../vault/records/stale.ts";
import type { ModelText, Told } from "./items.ts";
import { remind, shownKeyOf, withoutCopies } from "./reminders.ts";
import type * as z from "zod/mini";
import type { RECALL_REQUEST } from "./request_schemas.ts";

/** Stems of words that are common in requests on any subject. */
const EVERYDAY = new Set(
  (`add alwai anoth app ask back bad best better break bug call chang check code come creat current
  data dai differ done each end error everi exampl explain fail few file find first fix folder
  function get give go good help instead issu keep know last leav let like line list littl long look
  lot make mani mean messag method more move much must name need never new next now number off ok
  old on onli page part problem project put quick read remov renam repo right run sai see seem set
  show simpl small someth start still stop sure take tell test thank thing think time todai top tri
  try two type under updat us user valu version wai want well why without work write wrong ye`)
    .split(/\s+/),
);

type Owned = Told & Pick<Address, "owner">;

const MOST_TERMS = 40;
/** How many search results are read at first, and at most. */
const CANDIDATES = { first: 8, most: 80 };
const INDEXING_TIME = 250;
/** The score of roughly two significant terms, one of them in the title. */
const ENOUGH = 1.25;

/**
 * Scores how strongly a record is about the prompt. `weights` has the weight of each of the
 * prompt's terms.
 */
function evidence(record: MemoryRecord, weights: Map<string, number>): number {
  const termsOf = termsAmong([...weights.keys()]);
  const heading = new Set(termsOf(headingOf(record)));
  const words = termsOf(record.body);
  const body = new Set(words);
  // A long body is likely to contain any given word by chance, so a match in it counts for less.
  const inBody = 0.6 * Math.min(1, Math.sqrt(80 / Math.max(1, words.length)));
  let sum = 0;
  let whole = 0;
  for (const [term, weight] of weights) {
    sum += weight * (heading.has(term) ? 1 : body.has(term) ? inBody : 0);
    whole += weight;
  }
  // Scale by length: a short prompt has few terms that could match, and a long prompt has many.
  const brevity = Math.min(1.6, Math.max(0.5, Math.sqrt(3.5 / whole)));
  // A single shared term is probably chance and gets no boost, unless it is nearly the whole
  // prompt.
  return sum * (sum > 1 || whole <= 1.25 ? brevity : Math.min(1, brevity));
}

/** Returns a reminder with the records that best match the prompt and have not been shown yet. */
export async function recall(
  context: Context,
  project: Project,
  { prompt, had }: z.infer<typeof RECALL_REQUEST>,
): Promise<ModelText> {
  const terms = queryTerms(prompt.slice(0, LIMITS.queryCharacters)).slice(0, MOST_TERMS);
  const telling = terms.filter((term) => !EVERYDAY.has(term) && !/^\d{1,2}$|^[a-z]$/.test(term));
  if (telling.length === 0) return { text: "", ids: [] };
  const { addresses, documentFrequency, total } = await findRecords(
    context,
    project.id,
    {
      terms: telling,
      limit: CANDIDATES.most + Math.min(had.length, 40),
      quick: true,
      patience: INDEXING_TIME,
    },
  );
  const wasTold = (address: Address): boolean => had.includes(shownKeyOf(recordId(address)));
  const isVisible = visibilityTest(context);
  const read = async (chosen: Address[]): Promise<Owned[]> => {
    const found: Owned[] = [];
    for (const address of chosen) {
      const [record] = await readRecords(context.env, [address]);
      if (!record || !isOpen(record.status) || !isVisible({ ...address, ...record })) continue;
      found.push({ ...record, owner: address.owner });
    }
    return found;
  };
  /**
   * Adds a score to each record. The `ignored` records do not count towards a term's document
   * frequency.
   */
  const score = <T extends Told>(records: T[], idle: Told[] = []) => {
    const termsOf = termsAmong(telling);
    const discounted = idle.map((record) => termsOf(`${headingOf(record)} ${record.body}`));
    const weights = new Map(terms.map((term) => {
      const held = documentFrequency.get(term);
      if (held === undefined) return [term, 0.25];
      // A term that occurs in many records is weak evidence for any one of them.
      const others = held - discounted.filter((terms) => terms.includes(term)).length - 3;
      return [term, 1 / (1 + 12 * Math.max(0, others) / (total + 50))];
    }));
    return records.map((record) => ({ ...record, score: evidence(record, weights) }));
  };
  const locator = locatorFor(context, project);
  const idleAmong = async (records: Owned[]): Promise<Told[]> => {
    const live = (await placeRecords(records, locator)).filter(({ stale }) => !stale);
    const distinct = new Set((await withoutCopies(live, [])).map(({ id }) => id));
    return records.filter(({ id }) => !distinct.has(id));
  };

  const unseen = addresses.filter((address) => !wasTold(address));
  const first = await read(unseen.slice(0, CANDIDATES.first));
  let scored = score(first);
  // Duplicates and stale records can crowd out other matches, and make their own terms look common.
  // If the first results include any, read more results and score again, discounting those records.
  const evenly = new Map(terms.map((term) => [term, documentFrequency.has(term) ? 1 : 0.25]));
  const likely = first.filter((record) => evidence(record, evenly) >= ENOUGH);
  if (likely.length > 3 && (await idleAmong(likely)).length > 0) {
    const all = [...first, ...await read(unseen.slice(CANDIDATES.first))];
    scored = score(all, await idleAmong(all));
  }
  scored.sort((a, b) => b.score - a.score);
  const least = Math.max(ENOUGH, (scored[0]?.score ?? 0) / 2);
  const placed = await placeRecords(scored.filter(({ score }) => score >= least), locator);
  if (placed.length === 0) return { text: "", ids: [] };
  const isLast = ({ stale, severity }: Told): number => Number(!!stale && severity !== "critical");
  const told = await read(addresses.filter(wasTold));
  const relevant = await withoutCopies(placed.sort((a, b) => isLast(a) - isLast(b)), told);
  return remind(context, project, "Stored notes that may bear on this request:", relevant);
}
