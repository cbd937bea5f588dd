/** The `search` operation, over records and past sessions. */
import * as z from "zod/mini";
import { canAccessOwner, type Context } from "../home/context.ts";
import { canonicalHostId } from "../hosts/hooks.ts";
import { listProjects } from "../projects/projects.ts";
import { searchProjects } from "../search/search.ts";
import { topicNames } from "../search/topics.ts";
import { Failure } from "../system/errors.ts";
import { LIMITS } from "../system/limits.ts";
import { parsePeriod, withAbsolutePeriod } from "../text/periods.ts";
import { KINDS } from "../vault/records/record.ts";
import { ROLES } from "../vault/sessions/session.ts";
import { defineOperation } from "./user_operation.ts";
import { described, flag, nonEmptyText, optionalInteger } from "../system/schemas.ts";
import { describeHits, formatSearchResults } from "./search_text.ts";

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
    "Search saved records and the past sessions of every coding agent on this project, by words.",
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
  async run(call, { since, until, host, limit = 10, allProjects, ...request }) {
    const { context, project } = call;
    checkTopic(context, request.topic);
    const allProjectIds = allProjects ? listProjects(context.env).map(({ id }) => id) : [];
    const projects = [...new Set([...allProjectIds, project.id])].filter((id) =>
      canAccessOwner(context, id)
    );
    const results = await searchProjects(context, projects, {
      ...request,
      host: canonicalHostId(host),
      ...await parsePeriod(context.env, { since, until }),
      limit,
    });
    return { project: project.id, results: await describeHits(call, results) };
  },
  formatText: ({ project, results }, now) => formatSearchResults(project, results, now),
});
