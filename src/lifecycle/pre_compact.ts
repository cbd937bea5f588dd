import type { Output } from "../hosts/dialects/dialect.ts";
import type { Firing } from "./firing.ts";
import { loseBrief } from "./ledger.ts";
import { capture } from "./tracking.ts";

/** Says nothing: any output would join the summariser's instructions, or hold the compaction up. */
export async function preCompact(firing: Firing): Promise<Output> {
  if (firing.dialect.compaction === "pre-compact") loseBrief(firing.ledger);
  await capture(firing);
  return {};
}
