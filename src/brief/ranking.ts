/** Ranks records by how much they deserve space in a brief. */
import type { Context } from "../home/context.ts";
import { type Locator, withFormerGlobs } from "../projects/glob_locator.ts";
import { DAY } from "../system/time.ts";
import { itemsMatchingFiles } from "../text/globs.ts";
import {
  isHostsNote,
  isOpen,
  type Kind,
  recordId,
  type RecordSummary,
} from "../vault/records/record.ts";

export interface RankedRecord extends RecordSummary {
  score: number;
  /** Whether the record matches the query or the paths being worked on. */
  isRelevant: boolean;
}

const SEVERITY_SCORES = { low: 0, medium: 2, high: 4, critical: 8 };
const KIND_SCORES: Partial<Record<Kind, number>> = { trap: 1, preference: 0.5 };
/** A host writes notes by the hundred, which must not crowd out what someone chose to save. */
const HOSTS_NOTE_PENALTY = 2;
const QUERY_WEIGHT = 6;
const PATH_MATCH_SCORE = 2.5;

/** Returns the open records, best first, scored by severity, kind, query, paths and age. */
export async function rankRecords(
  context: Context,
  project: string,
  records: RecordSummary[],
  { query, paths, locator }: { query?: string; paths: string[]; locator: Locator },
): Promise<RankedRecord[]> {
  const now = context.env.now();
  const relevance = query
    ? await (await import("../search/records.ts")).relevanceOf(context, project, query)
    : undefined;
  const pathMatches = await itemsMatchingFiles(records, await withFormerGlobs(paths, locator));
  return records.filter(({ status }) => isOpen(status)).map((record) => {
    const matchScore = QUERY_WEIGHT * (relevance?.get(recordId(record)) ?? 0) +
      (pathMatches.has(record) ? PATH_MATCH_SCORE : 0);
    const recency = 1 / (1 + Math.max(0, now - record.updated) / (30 * DAY));
    const score = SEVERITY_SCORES[record.severity] + (KIND_SCORES[record.kind] ?? 0) + matchScore +
      recency - (isHostsNote(record) ? HOSTS_NOTE_PENALTY : 0);
    return { ...record, score, isRelevant: matchScore > 0 };
  }).sort((a, b) => b.score - a.score);
}
