/** The `search` operation, over records and past sessions. */
import * as z from "zod/mini";
import { stillInForce } from "../brief/settled_records.ts";
import { branchStatesFor } from "../handoff/branches/branch_states.ts";
import { canAccessOwner, type Context } from "../home/context.ts";
import { canonicalHostId } from "../hosts/hooks.ts";
import { listProjects } from "../projects/projects.ts";
import { searchProjects } from "../search/search.ts";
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
/** Matches a word that may be a commit's id, but not a part of a UUID. */
const COMMIT_ID_WORD = /(?<![\w-])[0-9a-f]{7,64}(?![\w-])/gi;

interface SearchOutput {
  project: string;
  results: SearchResult[];
  /** Why git could not look up the commit that the query may name. */
  gitProblem?: string;
}

/** Throws a usage error if `topic` is not one of the known topics. */
export function checkTopic({ config }: Context, topic: string | undefined): void {
  const names = topicNames(config.topics);
  if (topic && !names.includes(topic)) {
    throw new Failure("USAGE", `Unknown topic "${topic}": use one of ${names.join(", ")}`);
  }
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
    return { project: project.id, results: await describeHits(call, hits, query) };
  },
  async addFromGit(call, input, output) {
    const ids = input.query.match(COMMIT_ID_WORD);
    if (!ids) return output;
    const { commitHits } = await import("./commit_hits.ts");
    const { hits, problem } = await commitHits(call, ids, input);
    const results = [...hits, ...output.results].slice(0, input.limit ?? DEFAULT_LIMIT);
    return { ...output, results, gitProblem: problem };
  },
  formatText: ({ project, results, gitProblem }, now) =>
    formatSearchResults(project, results, now) +
    (gitProblem ? `\nNo commit was looked up: ${gitProblem}` : ""),
});
