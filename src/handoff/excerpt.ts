/**
 * Chooses the parts of a conversation that fit in a byte budget, and prints them in chronological
 * order.
 */
import { byteLength, clipMiddle } from "../system/text.ts";
import { sanitiseForModel } from "../text/sanitise.ts";
import { CORRECTION_WEIGHT, type DigestMessage, isShortReply } from "./digest/digest.ts";
import type { TimelineItem } from "./timeline.ts";
import type { Work } from "./work.ts";

/** A timeline item to include, and how many characters of its text to show. */
type WantedItem = [moment: TimelineItem | undefined, characters: number];

const LABELS: Record<TimelineItem["role"], string> = {
  user: "User:",
  agent: "Agent:",
  plan: "Plan:",
  summary: "Summary at a compaction:",
  run: "Ran:",
  edit: "Edited:",
  read: "Read:",
  tool: "Used:",
};
const GAP_LINE = "  …";
const NEW_SESSION_LINE = "  (Next session:)";
/** A text is omitted rather than truncated to fewer bytes than this. */
const MIN_TRUNCATED_BYTES = 110;
const REQUEST_CHARS = 1100;

function outcomeText({ role, outcome, error }: TimelineItem): string {
  if (outcome === "failed") return ` → failed${error ? `: ${flattenText(error, 200)}` : ""}`;
  if (outcome === "stopped") return " → refused or cancelled";
  if (outcome === "unknown") return " → outcome unknown";
  if (!outcome) return /^(?:run|edit|read|tool)$/.test(role) ? " → no result" : "";
  return role === "run" ? " → ok" : "";
}

/** Puts text on one line, so that it cannot be mistaken for a heading or for another speaker. */
function flattenText(text: string, bytes: number, cutMarker?: string): string {
  return sanitiseForModel(
    clipMiddle(sanitiseForModel(text).replace(/\s+/g, " ").trim(), bytes, cutMarker),
  );
}

/**
 * Formats an item as one line. If much of a request or plan is cut, the line says how to get the
 * whole text.
 */
export function timelineLine(item: TimelineItem, bytes: number): string {
  const { role, text, outcome, session, id } = item;
  const isMuchCut = /^(?:user|plan)$/.test(role) && bytes >= 900 && text.length > bytes + 400;
  const cutMarker = isMuchCut ? ` [… whole text: get ${session}:${id} …] ` : undefined;
  const label = role === "plan" && outcome === "ok"
    ? "Approved plan:"
    : item.isDelegated
    ? "Delegated:"
    : LABELS[role];
  return `${label} ${flattenText(text, bytes, cutMarker)}${outcomeText(item)}`;
}

/**
 * Lists what the next agent needs to see, most important first. An item may be listed again with a
 * higher limit, so that it grows if space remains.
 */
function itemsByPriority(work: Work, timeline: TimelineItem[]): WantedItem[] {
  const itemOf = (message: DigestMessage | undefined): TimelineItem | undefined =>
    message &&
    timeline.find(({ id, session }) =>
      id === message.id && session === (message.session ?? work.name)
    );
  const wantEach = (items: (TimelineItem | undefined)[], characters: number): WantedItem[] =>
    items.map((item) => [item, characters]);
  const newestFirst = timeline.toReversed();
  const userMessages = newestFirst.filter(({ role }) => role === "user");
  const answers = newestFirst.filter(({ role }) => role === "agent");
  const steps = newestFirst.filter(({ calls }) => calls > 0);
  const agentMessageBefore = (reply: TimelineItem | undefined): TimelineItem | undefined =>
    reply && timeline.slice(0, timeline.indexOf(reply)).findLast(({ role }) => role === "agent");
  const request = userMessages.find(({ text, answersQuestion }) =>
    !answersQuestion && !isShortReply(text)
  );
  const replies = userMessages.slice(0, request ? userMessages.indexOf(request) : undefined);
  // The agent message that the user's last short reply responds to.
  const repliedTo = agentMessageBefore(replies.find(({ answersQuestion }) => !answersQuestion));
  const [task, plan] = [itemOf(work.tasks.at(-1)), itemOf(work.plan)];
  const isPlanCurrent = !!plan && (plan.at >= (task?.at ?? 0) || work.commits.length === 0);
  const constraints = work.keyMessages.filter(({ weight }) => weight >= CORRECTION_WEIGHT).map(
    itemOf,
  ).reverse();
  return [
    [userMessages[0], REQUEST_CHARS],
    ...wantEach([steps.find(({ role }) => role === "run")], 400),
    [repliedTo, 900],
    [request, REQUEST_CHARS],
    ...wantEach(steps.slice(0, 3), 260),
    [answers[0], 500],
    [task, task?.session === work.name && request && task !== request ? 600 : REQUEST_CHARS],
    [plan, isPlanCurrent ? 1000 : 0],
    ...wantEach(constraints.slice(0, 10), 260),
    ...wantEach(replies.slice(0, 4), 300),
    ...wantEach(work.proposal?.map(itemOf) ?? [], 600),
    ...wantEach(newestFirst.slice(0, 10), 240),
    [task, REQUEST_CHARS],
    ...wantEach(answers.slice(0, 3), 450),
    [answers[0] === newestFirst[0] ? answers[0] : undefined, 1400],
    [repliedTo, 1600],
    [request, 2400],
    [plan, isPlanCurrent ? 2400 : 400],
    [agentMessageBefore(userMessages[0]), 600],
    [itemOf(work.summary), 700],
    ...wantEach([...userMessages.slice(0, 4), itemOf(work.tasks[0])], 320),
    ...wantEach([...work.keyMessages, ...work.tasks].map(itemOf).reverse(), 260),
    [request, 6000],
    [isPlanCurrent ? plan : undefined, 6000],
    ...wantEach(answers.slice(0, 8), 450),
    ...wantEach(newestFirst.slice(0, 60), 240),
    ...wantEach([...userMessages, ...answers].slice(0, 12), 2000),
  ];
}

export interface Excerpt {
  lines: string[];
  shown: TimelineItem[];
  /** Whether the middle of any text was cut out. */
  isCut: boolean;
}

/** Adds or enlarges items in order of priority for as long as the printed lines fit in `bytes`. */
export function excerptOf(work: Work, timeline: TimelineItem[], bytes: number): Excerpt {
  const chosen = new Map<TimelineItem, { line: string; bytes: number }>();
  const renderLines = (): string[] => {
    let session: string | undefined;
    return timeline.flatMap((item, index) => {
      const line = chosen.get(item)?.line;
      const previous = timeline[index - 1];
      const isAfterGap = item.isAfterGap || (previous && !chosen.has(previous));
      if (!line) return [];
      const isNewSession = !!session && session !== item.session;
      session = item.session;
      return [
        ...isAfterGap && index > 0 ? [GAP_LINE] : [],
        ...isNewSession ? [NEW_SESSION_LINE] : [],
        `  ${line}`,
      ];
    });
  };
  const measureRemainingBytes = (): number => bytes - byteLength(renderLines().join("\n")) - 1;
  let remainingBytes = bytes;
  for (const [item, characters] of itemsByPriority(work, timeline)) {
    if (!item || characters === 0 || remainingBytes < 20) continue;
    const existing = chosen.get(item);
    // With a small budget, a single text must leave some space for the others.
    const wantedBytes = Math.min(
      byteLength(item.text.slice(0, characters)),
      existing ? Infinity : bytes * 0.75,
    );
    if (existing && existing.bytes >= wantedBytes) continue;
    const overheadBytes = byteLength(timelineLine({ ...item, text: "" }, 0)) + 2 * GAP_LINE.length +
      12;
    const allowedBytes = Math.min(
      wantedBytes,
      existing ? existing.bytes + remainingBytes - 4 : remainingBytes - overheadBytes,
    );
    if (allowedBytes < Math.min(wantedBytes, (existing?.bytes ?? 0) + MIN_TRUNCATED_BYTES)) {
      continue;
    }
    const line = timelineLine(item, allowedBytes);
    chosen.set(item, { line, bytes: allowedBytes });
    if ((remainingBytes = measureRemainingBytes()) >= 0) continue;
    if (existing) chosen.set(item, existing);
    else chosen.delete(item);
    remainingBytes = measureRemainingBytes();
  }
  const lines = renderLines();
  return { lines, shown: [...chosen.keys()], isCut: lines.some((line) => line.includes(" […")) };
}
