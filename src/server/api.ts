/** The `/api` route, which runs operations for carryover clients in hybrid and remote mode. */
import { BranchQuestions } from "../handoff/branches/branch_states.ts";
import { canAccessOwner, type Context } from "../home/context.ts";
import { GLOBAL } from "../home/layout.ts";
import { ENVELOPE } from "../operations/envelope_schema.ts";
import { apiOperations } from "../operations/table.ts";
import { cleanAuthorName } from "../projects/author.ts";
import { projectForIdentity } from "../projects/identify.ts";
import { NO_PROJECT } from "../projects/projects.ts";
import { checkProtocol } from "../sync/http/protocol.ts";
import { Failure } from "../system/errors.ts";
import { asFields } from "../system/json.ts";
import { parse } from "../system/schemas.ts";
import { withAuthor } from "./access.ts";

/** Validates a request, checks the visitor's permission, and runs the operation that it names. */
export async function handleApiCall(serverContext: Context, body: unknown): Promise<unknown> {
  const { protocol, request } = asFields(body);
  checkProtocol(protocol, "client");
  const { places, branches, ...envelope } = parse(ENVELOPE, request);
  const { call, project: identity, caller: claimedCaller = { origin: "agent" } } = envelope;
  const author = serverContext.visitor?.author ?? cleanAuthorName(claimedCaller.author);
  const context = {
    ...serverContext,
    places,
    clientBranches: branches,
    visitor: withAuthor(serverContext.visitor ?? {}, author),
  };
  const caller = { ...claimedCaller, author };
  const project = identity.id === GLOBAL ? NO_PROJECT : projectForIdentity(context, identity);
  const operation = apiOperations().find(({ name }) => name === call);
  if (!operation) {
    throw new Failure("USAGE", `The server does not offer "${call.slice(0, 40)}"`);
  }
  const input = await operation.parse(envelope.input, caller);
  operation.checkPermitted(context, project, input);
  // Only an `--all-projects` call gets here with a project that the token does not cover.
  const permittedProject = canAccessOwner(context, project.id) ? project : NO_PROJECT;
  try {
    return await operation.run({ context, project: permittedProject, caller }, input);
  } catch (error) {
    if (error instanceof BranchQuestions) return { branchQuestions: error.works };
    throw error;
  }
}
