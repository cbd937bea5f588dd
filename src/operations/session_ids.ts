/** Matches the many spellings of a session's id to the names of stored sessions. */
import { bareSessionName, sessionName } from "../home/layout.ts";
import { findHookHost } from "../hosts/hooks.ts";

export interface SessionMatches {
  names: string[];
  /** Whether the text has the whole id, and not only its start. */
  isWhole: boolean;
}

/** Matches a label before an id, such as `ses_`, `T-` or `agent-`, but no group of hex digits. */
const LABEL = /^(?![a-f]{4,}[-_])[a-z]{1,12}[-_:]/i;
/** Matches the time with which transcripts' file names start: `rollout-2026-09-01T09-00-00-`. */
const FILE_TIME = /^(?:[a-z]+-)?\d{4}-\d\d-\d\dT\d\d-\d\d(?:-\d\d(?:-\d{3}Z)?)?[-_]/i;
const TRANSCRIPT_EXTENSION = /(?:\.[a-z]+)?\.(?:jsonl?|db|md)(?:\.(?:zst|gz))?$/i;

const withoutCaseAndDashes = (id: string): string => id.toLowerCase().replace(/[-_]/g, "");

/** Whether text is too unusual for a word, or for the name of an ordinary folder. */
const isDistinctive = (text: string): boolean => text.length >= 8 && /\d/.test(text);

/** Returns `id`, and what is left after each leading label: `amp-T-12`, `T-12` and `12`. */
function withAndWithoutLabels(id: string): string[] {
  const rest = id.replace(LABEL, "");
  return rest === id || rest === "" ? [id] : [id, ...withAndWithoutLabels(rest)];
}

/**
 * Lists the ids that `text` may stand for, the most likely first. A path or an address has the id
 * in its last part, or else in a folder's name, as in `<id>/events.jsonl`. An id may be cut short
 * unless it comes from a folder's name or from the plain name of a file.
 */
function possibleIds(text: string): { id: string; mayBeCut: boolean }[] {
  const parts = text.replace(/^[[({<"'`]+|[\])}>"'`,.?]+$/g, "").split(/[/\\]/).filter(Boolean);
  const lastPart = parts.pop() ?? "";
  const stem = lastPart.replace(TRANSCRIPT_EXTENSION, "");
  const id = stem.replace(FILE_TIME, "");
  const isBareId = parts.length === 0 && stem === lastPart;
  // A host's name is not dropped: `codex-12` does not mean `claude-12`.
  const hasHost = !!findHookHost(id.split("-", 1)[0]?.toLowerCase() ?? "");
  const unlabelled = hasHost ? [] : withAndWithoutLabels(id).slice(1).filter(isDistinctive);
  return [
    ...[id, ...unlabelled].map((id) => ({ id, mayBeCut: isBareId || FILE_TIME.test(stem) })),
    ...parts.reverse().filter(isDistinctive).map((id) => ({ id, mayBeCut: false })),
  ];
}

/**
 * Returns the sessions that `text` names. Hosts show one id in many ways, and all of these find
 * `codex-01a05c32-5e80-7000-8000-000000000001`:
 *
 *     01A05C32-5E80-7000-8000-000000000001    01a05c325e8070008000000000000001
 *     codex-01a05c32    01a05c32    sessions/rollout-2026-09-01T09-00-00-01a05c32-….jsonl
 *
 * An exact spelling is preferred, because some hosts' ids differ only in case. Next comes a whole
 * id in any spelling, and last the start of an id. Several names mean that the text is ambiguous.
 */
export function matchSessions(names: string[], text: string): SessionMatches {
  // `sessionName` also finds a session whose id was hashed to make a safe file name.
  const storedId = bareSessionName(sessionName("host", text));
  const exact = names.includes(text)
    ? [text]
    : names.filter((name) =>
      name.endsWith(storedId) && withAndWithoutLabels(name).includes(storedId) ||
      bareSessionName(name) === storedId
    );
  if (exact.length > 0) return { names: exact, isWhole: true };
  const sessions = names.map((name) => ({
    name,
    keys: withAndWithoutLabels(name).map(withoutCaseAndDashes),
  }));
  for (const { id, mayBeCut } of possibleIds(text)) {
    const wanted = withoutCaseAndDashes(id);
    if (wanted === "") continue;
    const whole = sessions.filter(({ keys }) => keys.includes(wanted));
    const matches = whole.length > 0 || !mayBeCut
      ? whole
      : sessions.filter(({ keys }) => keys.some((key) => key.startsWith(wanted)));
    if (matches.length > 0) {
      return { names: matches.map(({ name }) => name), isWhole: whole.length > 0 };
    }
  }
  return { names: [], isWhole: false };
}

/**
 * Returns the UUID that `text` consists of, if any. A search for a UUID must match all of it,
 * because its groups of digits also occur by chance.
 */
export function asUuid(text: string): string | undefined {
  return /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text) ? text : undefined;
}
