/** What the capturing machine states in a session's first line. `SessionStart` is inferred from this. */
import * as z from "zod/mini";
import { flag, identifier, optionalText, text } from "../../system/schemas.ts";

export const SESSION_START = z.object({
  host: identifier,
  /** The host's own id for the session. */
  session: text(4096),
  branch: optionalText(1000),
  worktree: optionalText(4096),
  /** The folder that it started in, from the top of the work tree. Absent for the top itself. */
  folder: optionalText(4096),
  topic: optionalText(100),
  /** A subagent or background agent, which never gives the handoff. */
  background: flag,
  /** Started by a program, with nobody at a terminal. */
  scripted: z.optional(z.union([z.boolean(), z.literal("scheduled")])),
  /** The session whose handoff this one was given. */
  follows: optionalText(200),
  /** The session whose turns this one opened with copies of. */
  forkOf: optionalText(200),
  /** For a subagent: the session that started it. */
  parent: optionalText(200),
});
