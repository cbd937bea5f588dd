/** The `recap` operation, which tells by day what was worked on and what is still open. */
import * as z from "zod/mini";
import { canAccessOwner } from "../home/context.ts";
import { listProjects, type Project } from "../projects/projects.ts";
import { type ProjectTasks, readTasks } from "../provenance/recap/read_tasks.ts";
import { buildRecap, type Recap } from "../provenance/recap/recap.ts";
import { formatRecap } from "../provenance/recap/text.ts";
import { described, flag, nonEmptyText, parse } from "../system/schemas.ts";
import { DAY } from "../system/time.ts";
import { parsePeriod } from "../text/periods.ts";
import type { Operation } from "./operation.ts";
import { checkMayAccess } from "./permission.ts";
import { memoryOf } from "./routing/memory.ts";
import { defineOperation } from "./user_operation.ts";

const DEFAULT_PERIOD_MS = 7 * DAY;

const TASKS_QUERY = z.object({
  since: z.number(),
  until: z.optional(z.number()),
  allProjects: flag,
});

/** The part of `recap` that reads the vault. In remote mode it runs on the server. */
export const tasksOperation: Operation<z.infer<typeof TASKS_QUERY>, ProjectTasks[]> = {
  name: "tasks",
  parse: (raw) => parse(TASKS_QUERY, raw),
  checkPermitted(context, project, { allProjects }) {
    if (!allProjects) checkMayAccess(context, project.id);
  },
  async run({ context, project }, { allProjects, ...period }) {
    const projects = allProjects
      ? listProjects(context.env).filter(({ id }) => canAccessOwner(context, id))
        .map(({ id, name }): Project => id === project.id ? project : { id, name, by: "name" })
      : [project];
    const results: ProjectTasks[] = [];
    for (const each of projects) results.push(await readTasks(context, each, period));
    return results;
  },
};

export const recapOperation = defineOperation({
  name: "recap",
  description: "What was done, by day: tasks, commits, pull requests, and what is still open.",
  input: {
    since: described(z.optional(nonEmptyText(80)), "monday, last week, a date; default 7d"),
    until: z.optional(nonEmptyText(80)),
    allProjects: flag,
  },
  cliOnlyArguments: ["allProjects"],
  effect: "reads",
  runsBesideGit: true,
  isGlobal: ({ allProjects }) => !!allProjects,
  async run({ context, project, caller }, { allProjects, ...words }): Promise<Recap> {
    const { since, until } = await parsePeriod(context.env, words);
    const period = { since: since ?? (until ?? context.env.now()) - DEFAULT_PERIOD_MS, until };
    const projects = await memoryOf(context)
      .run(tasksOperation, project, { ...period, allProjects }, { caller });
    return { ...await buildRecap(context, project, projects, period), allProjects };
  },
  formatText: (recap) => formatRecap(recap),
});
