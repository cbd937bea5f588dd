/**
 * Imports OpenHands's conversations. Each is a folder with one file per event, and the events form
 * a tree.
 */
import { basename, dirname } from "pathe";
import { attempt } from "../../system/errors.ts";
import { exists, listNames } from "../../system/files.ts";
import { asFields, type Fields, firstText } from "../../system/json.ts";
import { type TurnsOrUnknown, withoutOutputs } from "../shared/transcripts/reader.ts";
import type { Turn } from "../shared/transcripts/turns.ts";
import { createEventReader } from "./events.ts";
import { readAllWithoutOutputs, readJsonDocument } from "../shared/history/turn_builders.ts";
import type { HostHistory } from "../shared/history/store.ts";
import { openhandsStateFiles } from "./history_files.ts";

/** The `parent_id` of an event that restarts the conversation from the beginning. */
const ROOT_PARENT_ID = "__root__";

interface EventNode {
  id?: string;
  parent?: EventNode;
  turns: TurnsOrUnknown;
}

function readEvents(folder: string): EventNode[] {
  const indexOf = (name: string): number => Number(/^event-(\d+)/.exec(name)?.[1]);
  const names = listNames(folder, ".json").filter((name) => indexOf(name) >= 0)
    .sort((a, b) => indexOf(a) - indexOf(b));
  const read = withoutOutputs(createEventReader());
  const events: EventNode[] = [];
  const byId = new Map<unknown, EventNode>();
  for (const name of names) {
    const value = attempt(() => readJsonDocument(`${folder}/${name}`));
    // The last file may still be partly written.
    if (!value && name === names.at(-1)) break;
    const fields = asFields(value);
    const id = firstText(fields.id) ?? /^event-\d+-(.+)\.json$/.exec(name)?.[1];
    // Older releases log no parent, so the previous event is the parent.
    const parent = fields.parent_id === ROOT_PARENT_ID
      ? undefined
      : byId.get(fields.parent_id) ?? events.at(-1);
    const event = { id, parent, turns: read(fields) };
    events.push(event);
    if (id) byId.set(id, event);
  }
  return events;
}

/** Returns the events on the path from the conversation's head back to its root. */
function currentBranch(
  events: EventNode[],
  { leaf_event_id, head_is_empty }: Fields,
): Set<EventNode> {
  const leaf = events.find(({ id }) => id && id === leaf_event_id);
  const branch = new Set<EventNode>();
  let event = leaf ?? (head_is_empty ? undefined : events.at(-1));
  for (; event; event = event.parent) branch.add(event);
  return branch;
}

function readConversation(path: string): TurnsOrUnknown {
  // Read the state before the events, so that its head never names an event that was not read.
  const state = asFields(readJsonDocument(path));
  const events = readEvents(`${dirname(path)}/events`);
  const branch = currentBranch(events, state);
  let abandonedPrompt: Turn | undefined;
  let at: number | undefined;
  return readAllWithoutOutputs(events.entries(), ([index, event]): TurnsOrUnknown => {
    if (branch.has(event) || !event.turns) return event.turns;
    abandonedPrompt ??= event.turns.find(({ type }) => type === "user");
    at = event.turns.at(-1)?.at ?? at;
    const next = events[index + 1];
    if (!abandonedPrompt || (next && !branch.has(next))) return [];
    // An earlier import may have stored this branch before it was abandoned, so emit an undo.
    const undone: Turn[] = [abandonedPrompt, { type: "undo", to: abandonedPrompt.id, at }];
    abandonedPrompt = undefined;
    return undone;
  });
}

function workingFolderOf(path: string): string | undefined {
  const { workspace } = asFields(readJsonDocument(path));
  return firstText(workspace, asFields(workspace).working_dir);
}

/** Returns the conversation's UUID with dashes, as hooks report it. The folder's name has none. */
const sessionIdOf = (path: string): string =>
  basename(dirname(path)).replace(/^(\w{8})(\w{4})(\w{4})(\w{4})(\w{12})$/, "$1-$2-$3-$4-$5");

export const openhandsHistory: HostHistory = {
  stores: [{
    find: (env) => openhandsStateFiles(env).filter(exists),
    pathPattern: /\/base_state\.json$/,
    open: (path) => ({
      conversations: [{
        session: sessionIdOf(path),
        cwd: workingFolderOf(path),
        read: () => readConversation(path),
      }],
    }),
  }],
};
