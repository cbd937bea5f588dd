/** Checks records' globs in remote mode, where only the client has the work tree. */
import type { Context } from "../../home/context.ts";
import { locatorFor } from "../../projects/glob_locator.ts";
import type { Project } from "../../projects/projects.ts";
import { callServer } from "../../sync/http/api_client.ts";
import type { WantedGlobs } from "../operation.ts";

/**
 * Checks the globs against the local work tree. Returns a context that lists the globs that match
 * nothing, with where their files have moved, so that the next call sends that list to the server.
 */
export async function withGlobLocations(
  context: Context,
  project: Project,
  globs: WantedGlobs,
): Promise<Context> {
  const { cachedResults, locate } = locatorFor(context, project);
  const places = globs === "known" ? cachedResults() : await locate(
    globs === "stored" ? await callServer<string[]>(context, project, "globs", {}) : globs,
  );
  return places.size > 0 ? { ...context, places: [...places] } : context;
}
