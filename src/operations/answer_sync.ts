/** The server's half of hybrid mode. A call touches one project and the global records, and no more. */
import * as z from "zod/mini";
import type { Context } from "../home/context.ts";
import { prepareVault } from "../home/format.ts";
import { GLOBAL } from "../home/layout.ts";
import { parse } from "./operation.ts";
import { type Project, storeProject } from "../projects/projects.ts";
import { diskVault } from "../sync/merge/disk_vault.ts";
import { newOutcome } from "../sync/merge/outcome.ts";
import { answerTrade, BUCKETS, mayWrite, type TradeLimit } from "../sync/http/messages.ts";
import { fromWire, toWire } from "../sync/http/wire.ts";

const version = z.string().check(z.regex(/^[0-9a-f]{16}$/));
const earlier = z.array(
  z.object({ key: z.string().check(z.regex(/^[0-9a-f]{32}$/)), version, updated: z.string() }),
);

const TRADE = z.object({
  sessions: z.boolean(),
  global: z.boolean(),
  sums: z.optional(z.array(z.string()).check(z.length(BUCKETS))),
  earlier: z.optional(z.object({ project: earlier, global: earlier })),
  sharedBefore: z.optional(z.array(version)),
  parcels: z.array(z.unknown()),
  wanted: z.array(z.tuple([z.string(), z.string()])),
  room: z.number(),
});

/** The caller has checked that its client may see `project`. */
export async function answerExchange(
  context: Context,
  project: Project,
  input: unknown,
  limit: TradeLimit = {},
): Promise<unknown> {
  const request = parse(TRADE, input);
  prepareVault(context);
  if (request.parcels.length > 0 && mayWrite(limit, project.id === GLOBAL)) {
    await storeProject(context, project);
  }
  const { deadline } = context;
  const server = {
    vault: diskVault(context),
    project: project.id,
    outcome: newOutcome(),
    deadline,
    author: context.visitor?.serverUser,
  };
  const parcels = request.parcels.map(fromWire);
  const reply = await answerTrade(server, { ...request, parcels }, limit);
  return { ...reply, parcels: reply.parcels.map(toWire) };
}
