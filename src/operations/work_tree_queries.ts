/**
 * In remote mode the server has the vault, and only the client has the work tree. With these
 * operations the client learns what to look up there before its main call.
 */
import * as z from "zod/mini";
import { findCandidates } from "../handoff/choice.ts";
import type { Trace } from "../handoff/git/report.ts";
import { STANDPOINT } from "../handoff/standpoint_schema.ts";
import { optionalText, parse } from "../system/schemas.ts";
import { storedGlobs } from "../vault/records/globs.ts";
import { sessionFor } from "./ids.ts";
import type { Operation } from "./operation.ts";
import { checkReach } from "./permission.ts";

/** Returns the globs of every open record. */
export const recordGlobs: Operation<object, string[]> = {
  name: "globs",
  parse: () => ({}),
  checkPermitted: (context, project) => checkReach(context, project.id),
  run: ({ context, project }) => storedGlobs(context, project),
};

const GIT_QUESTION = z.object({ standpoint: STANDPOINT, session: optionalText(400) });

/** Returns what to look for in git, for each piece of work that is a candidate for the handoff. */
export const workTraces: Operation<z.infer<typeof GIT_QUESTION>, Trace[]> = {
  name: "traces",
  parse: (given) => parse(GIT_QUESTION, given),
  checkPermitted: (context, project) => checkReach(context, project.id),
  async run({ context, project, caller }, { standpoint, session }) {
    const named = session &&
      await sessionFor({ context, project, caller: { ...caller, standpoint } }, session);
    return (await findCandidates(context, project.id, standpoint, named)).traces;
  },
};
