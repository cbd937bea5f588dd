/** What the replays of whole sessions and of cuts share. */
import type { Scratch } from "../../build/scratch.ts";
import type { Tally } from "./tally.ts";

export interface Bench extends Scratch {
  executable: string;
  tally: Tally;
  /** The folder that keeps every brief, if one is wanted. */
  out?: string;
}

/** The text that a hook gives the model. */
export async function hookText(
  { run, executable }: Bench,
  event: string,
  payload: object,
  host = "claude",
): Promise<string> {
  const reply = await run(executable, ["hook", event, "--host", host], {
    input: JSON.stringify(payload),
  });
  return JSON.parse(reply || "{}").hookSpecificOutput?.additionalContext ?? "";
}
