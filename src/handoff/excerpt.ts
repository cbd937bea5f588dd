/**
 * Chooses the parts of a conversation that fit in a byte budget, and prints them in chronological
 * order.
 */
import { byteLength, clipMiddle } from "../system/text.ts";
import { inert } from "../text/sanitise.ts";
import { isShortReply, type Said, STEERING } from "./digest/digest.ts";
import type { Moment } from "./moments.ts";
import type { Work } from "./work.ts";

/** A timeline item to include, and how many characters of its text to show. */
type Wish = [moment: Moment | undefined, characters: number];

const LABELS: Record<Moment["role"], string> = {
  user: "User:",
  agent: "Agent:",
  plan: "Plan:",
  summary: "Summary at a compaction:",
  run: "Ran:",
  edit: "Edited:",
  read: "Read:",
  tool: "Used:",
};
const GAP = "  …";
const NEW_SESSION = "  (Next session:)";
/** A text is omitted rather than truncated to fewer bytes than this. */
const FEWEST_BYTES = 110;
const WHOLE_REQUEST = 1100;

function outcomeText({ role, outcome, error }: Moment): string {
  if (outcome === "failed") return ` → failed${error ? `: ${flat(error, 200)}` : ""}`;
  if (outcome === "stopped") return " → refused or cancelled";
  if (outcome === "unknown") return " → outcome unknown";
  if (!outcome) return /^(?:run|edit|read|tool)$/.test(role) ? " → no result" : "";
  return role === "run" ? " → ok" : "";
}

/** Puts text on one line, so that it cannot be mistaken for a heading or for another speaker. */
function flat(text: string, bytes: number, mark?: string): string {
  return inert(clipMiddle(inert(text).replace(/\s+/g, " ").trim(), bytes, mark));
}

/**
 * Formats an item as one line. If much of a request or plan is cut, the line says how to get the
 * whole text.
 */
export function momentLine(moment: Moment, bytes: number): string {
  const { role, text, outcome, session, id } = moment;
  const isMuchCut = /^(?:user|plan)$/.test(role) && bytes >= 900 && text.length > bytes + 400;
  const mark = isMuchCut ? ` [… whole text: get ${session}:${id} …] ` : undefined;
  const label = role === "plan" && outcome === "ok"
    ? "Approved plan:"
    : moment.isDelegated
    ? "Delegated:"
    : LABELS[role];
  return `${label} ${flat(text, bytes, mark)}${outcomeText(moment)}`;
}

/**
 * Lists what the next agent needs to see, most important first. An item may be listed again with a
 * higher limit, so that it grows if space remains.
 */
function wishes(work: Work, moments: Moment[]): Wish[] {
  const find = (said: Said | undefined): Moment | undefined =>
    said &&
    moments.find(({ id, session }) => id === said.id && session === (said.session ?? work.name));
  const each = (some: (Moment | undefined)[], characters: number): Wish[] =>
    some.map((moment) => [moment, characters]);
  const latestFirst = moments.toReversed();
  const said = latestFirst.filter(({ role }) => role === "user");
  const answers = latestFirst.filter(({ role }) => role === "agent");
  const steps = latestFirst.filter(({ calls }) => calls > 0);
  const answered = (reply: Moment | undefined): Moment | undefined =>
    reply && moments.slice(0, moments.indexOf(reply)).findLast(({ role }) => role === "agent");
  const request = said.find(({ text, answersQuestion }) => !answersQuestion && !isShortReply(text));
  const replies = said.slice(0, request ? said.indexOf(request) : undefined);
  // The agent message that the user's last short reply responds to.
  const repliedTo = answered(replies.find(({ answersQuestion }) => !answersQuestion));
  const [task, plan] = [find(work.tasks.at(-1)), find(work.plan)];
  const isPlanCurrent = !!plan && (plan.at >= (task?.at ?? 0) || work.commits.length === 0);
  const constraints = work.asked.filter(({ weight }) => weight >= STEERING).map(find).reverse();
  return [
    [said[0], WHOLE_REQUEST],
    ...each([steps.find(({ role }) => role === "run")], 400),
    [repliedTo, 900],
    [request, WHOLE_REQUEST],
    ...each(steps.slice(0, 3), 260),
    [answers[0], 500],
    [task, task?.session === work.name && request && task !== request ? 600 : WHOLE_REQUEST],
    [plan, isPlanCurrent ? 1000 : 0],
    ...each(constraints.slice(0, 10), 260),
    ...each(replies.slice(0, 4), 300),
    ...each(work.proposal?.map(find) ?? [], 600),
    ...each(latestFirst.slice(0, 10), 240),
    [task, WHOLE_REQUEST],
    ...each(answers.slice(0, 3), 450),
    [answers[0] === latestFirst[0] ? answers[0] : undefined, 1400],
    [repliedTo, 1600],
    [request, 2400],
    [plan, isPlanCurrent ? 2400 : 400],
    [answered(said[0]), 600],
    [find(work.summary), 700],
    ...each([...said.slice(0, 4), find(work.tasks[0])], 320),
    ...each([...work.asked, ...work.tasks].map(find).reverse(), 260),
    [request, 6000],
    [isPlanCurrent ? plan : undefined, 6000],
    ...each(answers.slice(0, 8), 450),
    ...each(latestFirst.slice(0, 60), 240),
    ...each([...said, ...answers].slice(0, 12), 2000),
  ];
}

export interface Excerpt {
  lines: string[];
  shown: Moment[];
  /** Whether the middle of any text was cut out. */
  isCut: boolean;
}

/** Adds or enlarges items in order of priority for as long as the printed lines fit in `bytes`. */
export function excerptOf(work: Work, moments: Moment[], bytes: number): Excerpt {
  const chosen = new Map<Moment, { line: string; bytes: number }>();
  const print = (): string[] => {
    let session: string | undefined;
    return moments.flatMap((moment, index) => {
      const line = chosen.get(moment)?.line;
      const previous = moments[index - 1];
      const isAfterGap = moment.isAfterGap || (previous && !chosen.has(previous));
      if (!line) return [];
      const isNewSession = !!session && session !== moment.session;
      session = moment.session;
      return [
        ...isAfterGap && index > 0 ? [GAP] : [],
        ...isNewSession ? [NEW_SESSION] : [],
        `  ${line}`,
      ];
    });
  };
  const roomLeft = (): number => bytes - byteLength(print().join("\n")) - 1;
  let room = bytes;
  for (const [moment, characters] of wishes(work, moments)) {
    if (!moment || characters === 0 || room < 20) continue;
    const before = chosen.get(moment);
    // With a small budget, a single text must leave some space for the others.
    const wanted = Math.min(
      byteLength(moment.text.slice(0, characters)),
      before ? Infinity : bytes * 0.75,
    );
    if (before && before.bytes >= wanted) continue;
    const frame = byteLength(momentLine({ ...moment, text: "" }, 0)) + 2 * GAP.length + 12;
    const allowed = Math.min(wanted, before ? before.bytes + room - 4 : room - frame);
    if (allowed < Math.min(wanted, (before?.bytes ?? 0) + FEWEST_BYTES)) continue;
    const line = momentLine(moment, allowed);
    chosen.set(moment, { line, bytes: allowed });
    if ((room = roomLeft()) >= 0) continue;
    if (before) chosen.set(moment, before);
    else chosen.delete(moment);
    room = roomLeft();
  }
  const lines = print();
  return { lines, shown: [...chosen.keys()], isCut: lines.some((line) => line.includes(" […")) };
}
