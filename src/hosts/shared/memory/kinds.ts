/** Chooses the kind of record for a host's note. Without a plain sign, a note is a fact. */
import type { Kind } from "../../../vault/records/record.ts";

const DECIDED =
  /\b(?:decided|chose|agreed (?:to|on|that)|settled on|opted (?:for|to))\b|(?:^|\n)\W*decision\b|\bdecision(?::| to\b|$)/im;
const UNDECIDED =
  /\b(?:not|never|yet to|to be|until|once|pending|awaiting|awaits|open|needs?|whether)\b[^.\n]{0,30}\b(?:decided|decision|chose|agreed|settled)|n't (?:\w+ )?(?:decided|agreed|settled)|\bdecision\b[^.\n]{0,30}\b(?:pending|open|needed|deferred)\b|\?/i;
const PREFERRED =
  /^\W*(?:always|never|do not|don't|avoid|prefer)\b|\b(?:I|user) (?:\w+ )?(?:prefers?|likes?|dislikes?|wants?|expects?|hates?)\b|\b(?:my|user's) (?:preferred|favou?rite)\b/i;

/** Whether a summary states a choice that has been made: "We chose SQLite over Postgres". */
export const statesDecision = (summary: string): boolean =>
  DECIDED.test(summary) && !UNDECIDED.test(summary);

/** Returns the kind that a note's nearest heading or its wording shows, if any. */
export function kindOfNote(text: string, heading = ""): Kind | undefined {
  if (/\b(?:preferences?|feedback|user profile)\b/i.test(heading)) return "preference";
  if (/\b(?:failures|pitfalls|gotchas|traps)\b/i.test(heading)) return "trap";
  if (/\bdecisions\b/i.test(heading) && !/\b(?:open|pending)\b/i.test(heading)) return "decision";
  if (PREFERRED.test(text)) return "preference";
  return statesDecision(text) ? "decision" : undefined;
}
