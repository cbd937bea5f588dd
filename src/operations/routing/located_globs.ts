/** In remote mode the server has the records, and only this machine has the work tree. */
import type { Context } from "../../home/context.ts";
import { locatorFor } from "../../projects/locator.ts";
import type { Project } from "../../projects/projects.ts";
import { callServer } from "../../sync/http/api_client.ts";
import type { WantedGlobs } from "../operation.ts";

/** The context with what became of these globs here, to be sent along with a call. */
export async function withPlaces(
  context: Context,
  project: Project,
  wanted: WantedGlobs,
): Promise<Context> {
  const { known, locate } = locatorFor(context, project);
  const places = wanted === "known" ? known() : await locate(
    wanted === "stored" ? await callServer<string[]>(context, project, "globs", {}) : wanted,
  );
  return places.size > 0 ? { ...context, places: [...places] } : context;
}
