/**
 * The schema of the envelope in which a client sends an operation to a server. The `Caller` type is
 * inferred from it.
 */
import * as z from "zod/mini";
import { STANDPOINT } from "../handoff/standpoint_schema.ts";
import { flag, identifier, optionalText, text } from "../system/schemas.ts";
import { ORIGINS } from "../vault/records/record.ts";
import { COMMIT_ID, MAX_BRANCH_CHARACTERS } from "../vault/records/saved_on.ts";

const textList = z.array(text(4096));

export const CALLER = z.object({
  origin: z.enum(ORIGINS),
  /** The id of the host whose agent makes the call. */
  agent: optionalText(40),
  /** The author's name, for the records that the call writes. */
  author: optionalText(1000),
  /** Set for an MCP client. It may not change global records or use `cliOnlyArguments`. */
  confined: flag,
  /** An idempotency key: a write that is sent twice counts once. */
  request: optionalText(64),
  session: z.optional(z.object({ host: identifier, id: text(4096) })),
  branch: optionalText(1000),
  /** The caller's branch and commit, for the records that the call writes. */
  savedOn: z.optional(z.object({
    branch: optionalText(MAX_BRANCH_CHARACTERS),
    commit: text(64).check(z.regex(COMMIT_ID)),
    subjectHash: optionalText(64),
  })),
  /** The caller's branch and folder. Sent only for an operation that defines `workContext`. */
  standpoint: z.optional(STANDPOINT),
  /** Warnings from the caller's machine, for an operation that sets `showsNotices`. */
  notices: z.optional(textList),
  /** For a brief: the keys of the records that the calling agent has in its host's own memory. */
  held: z.optional(textList),
});

export const ENVELOPE = z.object({
  /** The operation's name. */
  call: z.string(),
  project: z.object({
    id: identifier,
    name: text(300),
    remote: optionalText(1000),
    root: optionalText(64),
  }),
  input: z.unknown(),
  /**
   * Each glob that matches nothing in the client's work tree, with the globs of its moved files.
   */
  places: z.optional(z.array(z.tuple([text(4096), textList]))),
  /** Sent by a client that can say which branches were merged. See `ClientBranches`. */
  branches: z.optional(z.object({
    current: optionalText(4096),
    answers: z.array(z.tuple([text(4096), z.enum(["merged", "unmerged", "unknown"])])),
    canAnswer: flag,
  })),
  caller: z.optional(CALLER),
});
