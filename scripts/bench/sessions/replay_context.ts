/** The context and the helper that `replay_whole.ts` and `replay_cut.ts` share. */
import type { Scratch } from "../../build/scratch.ts";
import type { Tally } from "./tally.ts";

export interface ReplayContext extends Scratch {
  executable: string;
  tally: Tally;
  /** The folder in which to save every brief (`--out`). */
  outFolder?: string;
}

/** Runs a hook, and returns the text that the hook adds to the model's context. */
export async function runHookForText(
  { run, executable }: ReplayContext,
  event: string,
  payload: object,
  host = "claude",
): Promise<string> {
  const reply = await run(executable, ["hook", event, "--host", host], {
    input: JSON.stringify(payload),
  });
  return JSON.parse(reply || "{}").hookSpecificOutput?.additionalContext ?? "";
}
