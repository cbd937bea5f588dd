/** The `search` operation, over records and past sessions. */
import * as z from "zod/mini";
import { stillInForce } from "../brief/settled_records.ts";
import { branchStatesFor } from "../handoff/branches/branch_states.ts";
import { canAccessOwner, type Context } from "../home/context.ts";
import { canonicalHostId } from "../hosts/hooks.ts";
import { listProjects } from "../projects/projects.ts";
import { parseQuery } from "../search/query.ts";
import { type Hit, searchProjects } from "../search/search.ts";
import { queryTerms, termsOf, wordPattern } from "../search/terms.ts";
import { topicNames } from "../search/topics.ts";
import { Failure } from "../system/errors.ts";
import { LIMITS } from "../system/limits.ts";
import { parsePeriod, withAbsolutePeriod } from "../text/periods.ts";
import { listSuperseded } from "../vault/records/listing.ts";
import { KINDS } from "../vault/records/record.ts";
import { ROLES } from "../vault/sessions/session.ts";
import { defineOperation } from "./user_operation.ts";
import { described, flag, nonEmptyText, optionalInteger } from "../system/schemas.ts";
import { idHits } from "./id_hits.ts";
import { asUuid } from "./session_ids.ts";
import { describeHits, formatSearchResults, type SearchResult } from "./search_text.ts";

const DEFAULT_LIMIT = 10;
/** A longer query is a sentence, of which some words are expected to match nothing. */
const MAX_CHECKED_WORDS = 4;
/** Matches a word that may be a commit's id, but not a part of a UUID. */
const COMMIT_ID_WORD = /(?<![\w-])[0-9a-f]{7,64}(?![\w-])/gi;

interface SearchOutput {
  project: string;
  results: SearchResult[];
  /** Why git could not look up the commit that the query may name. */
  gitProblem?: string;
  /** The filters that were given, if there are results only without them. */
  hiddenBy?: string[];
  /** The words of a short query that match nothing, although its other words do. */
  unmatchedWords?: string[];
}

/** Throws a usage error if `topic` is not one of the known topics. */
export function checkTopic({ config }: Context, topic: string | undefined): void {
  const names = topicNames(config.topics);
  if (topic && !names.includes(topic)) {
    throw new Failure("USAGE", `Unknown topic "${topic}": use one of ${names.join(", ")}`);
  }
}

/** Returns the searched words of a short query that no hit's excerpt shows. */
function wordsNotShown(query: string, hits: Hit[], now: number): string[] {
  const words = [...new Set(query.match(wordPattern(query)))];
  if (words.length < 2 || words.length > MAX_CHECKED_WORDS) return [];
  const shown = new Set(hits.flatMap(({ snippet }) => termsOf(snippet)));
  const missing = parseQuery(query, now).terms.filter((term) => !shown.has(term));
  return words.filter((word) =>
    !word.match(COMMIT_ID_WORD) && queryTerms(word).some((term) => missing.includes(term))
  );
}

/** Says what the results alone do not show: the filters or the words that matched nothing. */
function formatOutput(
  { project, results, hiddenBy, unmatchedWords }: SearchOutput,
  now: number,
): string {
  if (results.length === 0 && hiddenBy) {
    const [filters, them] = hiddenBy.length > 1 ? ["filters", "them"] : ["filter", "it"];
    return `Nothing found with the ${
      hiddenBy.join(" and ")
    } ${filters}. There are results without ${them}.`;
  }
  const words = unmatchedWords?.map((word) => `"${word}"`).join(" or ");
  return (words ? `Nothing matches ${words}, so these results are for the other words.\n` : "") +
    formatSearchResults(project, results, now);
}

export const searchOperation = defineOperation({
  name: "search",
  description:
    "Search saved records and the past sessions of every coding agent on this project, by words or id.",
  input: {
    query: nonEmptyText(LIMITS.queryCharacters),
    kind: z.optional(z.enum([...KINDS, "message"])),
    host: described(z.optional(nonEmptyText(40)), "Only this agent's, by its id"),
    role: described(z.optional(z.enum(ROLES)), "Who said it"),
    topic: z.optional(nonEmptyText(100)),
    since: described(z.optional(nonEmptyText(40)), "7d, monday, last week or a date"),
    until: z.optional(nonEmptyText(40)),
    limit: optionalInteger(1, 1000),
    allProjects: flag,
  },
  cliOnlyArguments: ["allProjects"],
  effect: "reads",
  highlightsMatches: true,
  alwaysLoaded: true,
  isGlobal: ({ allProjects }) => !!allProjects,
  resolveInput: withAbsolutePeriod,
  async run(
    call,
    { since, until, host, limit = DEFAULT_LIMIT, allProjects, ...request },
  ): Promise<SearchOutput> {
    const { context, project } = call;
    checkTopic(context, request.topic);
    const allProjectIds = allProjects ? listProjects(context.env).map(({ id }) => id) : [];
    const projects = [...new Set([...allProjectIds, project.id])].filter((id) =>
      canAccessOwner(context, id)
    );
    const { query } = request;
    const search = {
      ...request,
      host: canonicalHostId(host),
      ...await parsePeriod(context.env, { since, until }),
      limit,
    };
    const sessionHits = await idHits(context, projects, search);
    // The pieces of an id match other text by chance, so only mentions of the whole id are kept.
    const isOnlyId = sessionHits.length > 0 && !/\s/.test(query);
    const literal = isOnlyId ? query : asUuid(query);
    const superseded = await listSuperseded(context, project.id);
    const inForce = await stillInForce(superseded, branchStatesFor(context, project));
    const wordHits = await searchProjects(context, projects, { ...search, literal, inForce });
    const hits = [...sessionHits, ...wordHits].slice(0, limit);
    const output: SearchOutput = {
      project: project.id,
      results: await describeHits(call, hits, query),
    };
    const matchesUnfiltered = async (words: string): Promise<boolean> =>
      (await searchProjects(context, projects, { query: words, literal, inForce, limit: 1 }))
        .length > 0;
    if (hits.length === 0) {
      const { kind, role, topic } = request;
      const filters = Object.entries({ kind, host, role, topic, since, until })
        .flatMap(([name, value]) => value ? name : []);
      if (filters.length > 0 && await matchesUnfiltered(query)) output.hiddenBy = filters;
    } else if (sessionHits.length === 0 && !literal) {
      for (const word of wordsNotShown(query, hits, context.env.now())) {
        if (!await matchesUnfiltered(word)) (output.unmatchedWords ??= []).push(word);
      }
    }
    return output;
  },
  async addFromGit(call, input, output) {
    const ids = input.query.match(COMMIT_ID_WORD);
    if (!ids) return output;
    const { commitHits } = await import("./commit_hits.ts");
    const { hits, problem } = await commitHits(call, ids, input);
    const results = [...hits, ...output.results].slice(0, input.limit ?? DEFAULT_LIMIT);
    return { ...output, results, gitProblem: problem };
  },
  formatText: (output, now) =>
    formatOutput(output, now) +
    (output.gitProblem ? `\nNo commit was looked up: ${output.gitProblem}` : ""),
});
