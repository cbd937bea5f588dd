/** Permission checks for a server's clients. A local user of their own vault may do everything. */
import { canAccessOwner, type Context } from "../home/context.ts";
import { GLOBAL } from "../home/layout.ts";
import { Failure } from "../system/errors.ts";

/**
 * Throws unless the visitor's token covers `owner` (a project id or `GLOBAL`). The error is the
 * same whether or not the project exists, so it leaks nothing.
 */
export function checkMayAccess(context: Context, owner: string, advice = ""): void {
  if (canAccessOwner(context, owner)) return;
  const denied = owner === GLOBAL ? "the global records" : "that project";
  const allowedProjects = context.visitor?.projects?.join(", ");
  throw new Failure(
    "REFUSED",
    `The server's token is for ${allowedProjects}, and not for ${denied}${advice}`,
  );
}

/** Throws if the visitor's token is read-only. */
export function checkMayWrite({ visitor }: Context, advice = ""): void {
  if (visitor?.readOnly) throw new Failure("REFUSED", `The server's token is read-only${advice}`);
}
