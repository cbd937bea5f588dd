/** Keeps the brief in a file, for hosts that can get it only by reading a file. */
import type { BriefRequest } from "../../brief/brief.ts";
import type { ModelText } from "../../brief/record_line.ts";
import { rewriteIfErased } from "../../home/cache/erasure.ts";
import type { Context } from "../../home/context.ts";
import { GLOBAL } from "../../home/layout.ts";
import { listState, statePath } from "../../home/state.ts";
import { projectNamed } from "../../projects/identify.ts";
import type { Project } from "../../projects/projects.ts";
import { exists, readText, writeAtomic } from "../../system/files.ts";

type BriefComposer = (project: Project, request: BriefRequest) => Promise<ModelText>;

/** Composes the project's brief, and writes it to the brief file of `id` if it has changed. */
export async function writeBriefFile(
  context: Context,
  compose: BriefComposer,
  project: Project,
  id = project.id,
): Promise<void> {
  const request = { budget: context.config.budget };
  const path = statePath(context.env, "briefFile", id);
  await rewriteIfErased(context.env, async () => {
    const text = `${(await compose(project, request)).text}\n`;
    if (readText(path) !== text) writeAtomic(path, text);
  });
}

/** Rewrites the project's brief file, if it has one. After a global change, rewrites them all. */
export async function refreshBriefFiles(
  context: Context,
  compose: BriefComposer,
  changed: Project | typeof GLOBAL,
): Promise<void> {
  if (context.postponesBriefFiles) return;
  if (changed !== GLOBAL) {
    if (exists(statePath(context.env, "briefFile", changed.id))) {
      await writeBriefFile(context, compose, changed);
    }
    return;
  }
  for (const { parts: [id = ""] } of listState(context.env, "briefFile")) {
    await writeBriefFile(
      context,
      compose,
      projectNamed(context, id) ?? { id, name: id, by: "name" },
      id,
    );
  }
}
