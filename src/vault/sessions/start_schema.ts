/**
 * The schema of a session's first line, as the capturing machine writes it. `SessionStart` is
 * inferred from it.
 */
import * as z from "zod/mini";
import { flag, identifier, optionalText, text } from "../../system/schemas.ts";

export const SESSION_START = z.object({
  host: identifier,
  /** The host's own id for the session. */
  session: text(4096),
  branch: optionalText(1000),
  worktree: optionalText(4096),
  /**
   * The session's starting folder, relative to the top of the work tree. Absent for the top itself.
   */
  folder: optionalText(4096),
  topic: optionalText(100),
  /** Set for a subagent or background agent, whose session is never used for a handoff. */
  background: flag,
  /** Started by a program, with nobody at a terminal. */
  scripted: z.optional(z.union([z.boolean(), z.literal("scheduled")])),
  /** The session whose handoff this one was given. */
  follows: optionalText(200),
  /** For a fork: the session whose turns were copied to start this session. */
  forkOf: optionalText(200),
  /** For a subagent: the session that started it. */
  parent: optionalText(200),
});
