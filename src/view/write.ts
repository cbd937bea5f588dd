/** Writes the pages of `view`: one for each project, and an overview of all projects. */
import { derivedCache } from "../home/cache/derived.ts";
import { rewriteIfErased } from "../home/cache/erasure.ts";
import type { Context } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import { listProjects, type Project } from "../projects/projects.ts";
import { requireLocalVault } from "../operations/routing/memory.ts";
import { exists, writeAtomic } from "../system/files.ts";
import { pageHtml } from "./html.ts";
import { collectProjectPage } from "./project_page.ts";
import { type ProjectSummary, summariseProject } from "./project_summary.ts";

const summaryCache = ({ env }: Context, id: string) =>
  derivedCache<ProjectSummary>(statePath(env, "projectPageSummary", id));

function writeProjectPage(
  context: Context,
  project: Project,
  hasOverview: boolean,
): Promise<ProjectSummary> {
  return rewriteIfErased(context.env, async () => {
    const page = await collectProjectPage(context, project);
    const html = pageHtml({ ...page.content, hasOverview }, page.conversations);
    writeAtomic(statePath(context.env, "projectPage", project.id), html);
    return summaryCache(context, project.id).write(summariseProject(page));
  });
}

/**
 * Writes the overview, and the page of each project for which `reusableSummary` returns nothing.
 * Returns the overview's path.
 */
function writeOverviewAndPages(
  context: Context,
  currentProject: Project,
  reusableSummary: (id: string) => ProjectSummary | undefined,
): Promise<string> {
  const { env } = context;
  return rewriteIfErased(env, async () => {
    const projects: ProjectSummary[] = [];
    for (const { id, name, remotes, roots } of listProjects(env)) {
      const project: Project = id === currentProject.id
        ? currentProject
        : { id, name, remote: remotes[0], root: roots[0], by: "name" };
      projects.push(reusableSummary(id) ?? await writeProjectPage(context, project, true));
    }
    projects.sort((a, b) => (b.last ?? "").localeCompare(a.last ?? ""));
    const path = statePath(env, "overviewPage");
    writeAtomic(path, pageHtml({ now: env.now(), projects }));
    return path;
  });
}

/**
 * Writes the project's page and returns its path. An overview that exists is updated too, so that
 * each of its entries agrees with the page that the entry links to.
 */
export async function writePage(context: Context, project: Project): Promise<string> {
  requireLocalVault(context, "run view");
  const pagePath = (id: string): string => statePath(context.env, "projectPage", id);
  const hasOverview = exists(statePath(context.env, "overviewPage"));
  await writeProjectPage(context, project, hasOverview);
  if (hasOverview) {
    await writeOverviewAndPages(
      context,
      project,
      (id) => exists(pagePath(id)) ? summaryCache(context, id).previous() : undefined,
    );
  }
  return pagePath(project.id);
}

/** Writes every project's page and an overview that links to them. Returns the overview's path. */
export function writeOverview(context: Context, currentProject: Project): Promise<string> {
  requireLocalVault(context, "run view");
  return writeOverviewAndPages(context, currentProject, () => undefined);
}
