/** Stores another tool's entries about a session, as a session whose host is that tool. */
import { toEntries } from "../../capture/entries.ts";
import { storableText } from "../../capture/storable.ts";
import { storeEntries } from "../../capture/transcript.ts";
import type { Context } from "../../home/context.ts";
import { sessionName } from "../../home/layout.ts";
import type { Project } from "../../projects/projects.ts";
import { exists, statOf } from "../../system/files.ts";
import { checksum } from "../../system/hash.ts";
import { type Entry, readEntries, sessionPath } from "../../vault/sessions/session.ts";
import { tombstonePath } from "../../vault/tombstones.ts";
import type { EntryItem } from "./tool.ts";

export type EntryOutcome = "added" | "known" | "purged" | "withheld";

export interface SessionOptions {
  tool: string;
  topic?: string;
  dryRun: boolean;
  /** The timestamp to use for items that have none. */
  now: number;
}

/** Limits for the list of next steps: the size of one step, and the number of steps. */
const MAX_STEP_BYTES = 1000;
const MAX_STEPS = 20;

/**
 * Converts an item to an entry. Returns undefined if the user's settings exclude the item, or if
 * none of its text may be stored.
 */
async function entryOf(
  context: Context,
  item: EntryItem,
  top: string | undefined,
  now: number,
): Promise<Entry | undefined> {
  const { role, text, at } = item;
  const turn = { type: role === "user" ? role : "agent" as const, text, at };
  const of = item.session.original;
  const written = { from: 0, until: now };
  const [entry] = await toEntries(context, [turn], {}, { top, now, written, sessionInfo: of });
  const id = checksum(`${item.key} ${role} ${at}`);
  if (role !== "next" || entry?.type !== "agent") return entry && { ...entry, id };
  const next = entry.text.split(/^[-*] +/m).map((step) => storableText(step, MAX_STEP_BYTES));
  return { id, at: entry.at, type: "note", next: next.filter(Boolean).slice(0, MAX_STEPS) };
}

/**
 * Returns the keys by which an entry is deduplicated: its id, and for an agent's message also a
 * checksum of the text, because a session does not store a repeated message.
 */
const deduplicationKeys = (entry: Entry): string[] =>
  entry.type === "agent" ? [entry.id, checksum(entry.text)] : [entry.id];

/** Stores the items of one session, and returns the outcome of each. */
export async function storeToolSession(
  context: Context,
  project: Project,
  items: [EntryItem, ...EntryItem[]],
  { tool, topic, dryRun, now }: SessionOptions,
): Promise<EntryOutcome[]> {
  const { env } = context;
  const { id, branch, background, original } = items[0].session;
  const name = sessionName(tool, id);
  const originalName = original ? sessionName(original.host, original.session) : name;
  if ([name, originalName].some((candidate) => exists(tombstonePath(env, project.id, candidate)))) {
    return items.map(() => "purged");
  }
  // If the host's own transcript is stored, it has the user's prompts and gives the better handoff.
  const hasOriginal = !!original && exists(sessionPath(env, project.id, originalName));
  const path = sessionPath(env, project.id, name);
  const size = statOf(path)?.size;
  const seen = new Set(readEntries(path).flatMap(deduplicationKeys));
  const entries: Entry[] = [];
  const outcomes: EntryOutcome[] = [];
  for (const item of items) {
    const entry = await entryOf(context, item, project.checkout?.top, now);
    const isKnown = (hasOriginal && item.role === "user") ||
      (entry && deduplicationKeys(entry).some((key) => seen.has(key)));
    outcomes.push(isKnown ? "known" : entry ? "added" : "withheld");
    if (isKnown || !entry) continue;
    for (const key of deduplicationKeys(entry)) seen.add(key);
    entries.push(entry);
  }
  if (entries.length > 0 && !dryRun) {
    // The checkout's current branch says nothing about a past session.
    const checkout = project.checkout && { ...project.checkout, branch: undefined };
    await storeEntries(context, {
      host: tool,
      session: id,
      project: { ...project, checkout },
      topic,
      branch: branch && storableText(branch, 200),
      background: background || hasOriginal,
    }, { entries: entries.sort((a, b) => a.at - b.at), size });
  }
  return outcomes;
}
