/** What a client sends to a server with every operation. `Caller` is inferred from this schema. */
import * as z from "zod/mini";
import { STANDPOINT } from "../handoff/standpoint_schema.ts";
import { flag, identifier, optionalText, text } from "../system/schemas.ts";
import { ORIGINS } from "../vault/records/record.ts";

const texts = z.array(text(4096));

export const CALLER = z.object({
  origin: z.enum(ORIGINS),
  /** The host whose agent is asking. */
  agent: optionalText(40),
  /** The name for the records that the call writes. */
  author: optionalText(1000),
  /** Set for an MCP client, which cannot reach beyond its project. */
  confined: flag,
  /** An idempotency key: a write that is sent twice counts once. */
  request: optionalText(64),
  session: z.optional(z.object({ host: identifier, id: text(4096) })),
  branch: optionalText(1000),
  /** Given to an operation that states `aboutWork`. */
  standpoint: z.optional(STANDPOINT),
  notices: z.optional(texts),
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
  places: z.optional(z.array(z.tuple([text(4096), texts]))),
  caller: z.optional(CALLER),
});
