/** The `log` operation, which appends an event to the project's event log. */
import * as z from "zod/mini";
import { storeProject } from "../projects/projects.ts";
import { randomId } from "../system/hash.ts";
import { LIMITS } from "../system/limits.ts";
import { appendEvent } from "../vault/event_log.ts";
import { defineOperation } from "./user_operation.ts";
import { nonEmptyText, text } from "../system/schemas.ts";

export const logOperation = defineOperation({
  name: "log",
  description: "Append an event to the project's write-only log. It is never briefed or searched.",
  input: { message: nonEmptyText(LIMITS.message), details: z.optional(text(LIMITS.recordBody)) },
  effect: "adds",
  async run({ context, project, caller: { request, origin, agent } }, { message, details }) {
    const id = request ?? randomId();
    await storeProject(context, project);
    // The last argument asks for deduplication. Only a call over the network can arrive twice, and
    // such a call has no checkout.
    await appendEvent(context, project.id, {
      id,
      at: context.env.now(),
      origin,
      agent,
      message,
      details,
    }, !project.checkout);
    return { id };
  },
  formatText: () => "Logged",
});
