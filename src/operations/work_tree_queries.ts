/**
 * In remote mode the server has the vault, and only the client has the work tree. Before its main
 * call, the client uses these operations to ask the server what to look up in the work tree.
 */
import * as z from "zod/mini";
import { findWorkCandidates } from "../handoff/choose_work.ts";
import type { WorkTrace } from "../handoff/git/report.ts";
import { STANDPOINT } from "../handoff/standpoint_schema.ts";
import { optionalText, parse } from "../system/schemas.ts";
import { storedGlobs } from "../vault/records/globs.ts";
import { resolveSession } from "./resolve_ids.ts";
import type { Operation } from "./operation.ts";
import { checkMayAccess } from "./permission.ts";

/** Returns the globs of every open record. */
export const recordGlobsOperation: Operation<object, string[]> = {
  name: "globs",
  parse: () => ({}),
  checkPermitted: (context, project) => checkMayAccess(context, project.id),
  run: ({ context, project }) => storedGlobs(context, project),
};

const GIT_QUESTION = z.object({ standpoint: STANDPOINT, session: optionalText(400) });

/** Returns what to look for in git, for each piece of work that is a candidate for the handoff. */
export const workTracesOperation: Operation<z.infer<typeof GIT_QUESTION>, WorkTrace[]> = {
  name: "traces",
  parse: (raw) => parse(GIT_QUESTION, raw),
  checkPermitted: (context, project) => checkMayAccess(context, project.id),
  async run({ context, project, caller }, { standpoint, session }) {
    const namedSession = session &&
      await resolveSession({ context, project, caller: { ...caller, standpoint } }, session);
    return (await findWorkCandidates(context, project.id, standpoint, namedSession)).traces;
  },
};
