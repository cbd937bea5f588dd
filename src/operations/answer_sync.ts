/** The server's half of hybrid mode. A call touches one project and the global records, and no more. */
import * as z from "zod/mini";
import { reaches } from "../home/context.ts";
import { prepareVault } from "../home/format.ts";
import { GLOBAL } from "../home/layout.ts";
import { parse } from "../system/schemas.ts";
import { NO_PROJECT, storeProject } from "../projects/projects.ts";
import { diskVault } from "../sync/merge/disk_vault.ts";
import { newOutcome } from "../sync/merge/outcome.ts";
import { answerTrade, BUCKETS, mayWrite, type TradeLimit } from "../sync/http/messages.ts";
import { fromWire, toWire } from "../sync/http/wire.ts";
import type { Call, Operation } from "./operation.ts";
import { checkReach } from "./permission.ts";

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

export const answerSync: Operation<z.infer<typeof TRADE>> = {
  name: "trade",
  parse: (given) => parse(TRADE, given),
  checkPermitted(context, project) {
    // A request for the global records alone is answered, with no records if the token lacks them.
    if (project === NO_PROJECT) return;
    checkReach(context, project.id, ": to keep it here, set hybridProjects");
  },
  run: answer,
};

async function answer(
  { context, project }: Call,
  request: z.infer<typeof TRADE>,
): Promise<unknown> {
  const limit: TradeLimit = {
    readOnly: context.visitor?.readOnly,
    withoutGlobal: !reaches(context, GLOBAL),
    author: context.visitor?.author,
  };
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
