/** Chooses the three things to try with which the wizard ends. Each fits what the vault holds. */
import type { Context } from "../../home/context.ts";
import type { Host } from "../../hosts/host.ts";
import { memoryOf } from "../../operations/routing/memory.ts";
import { searchOperation } from "../../operations/search.ts";
import type { SessionSummary } from "../../operations/sessions.ts";
import { findCheckout } from "../../projects/checkout.ts";
import type { Project } from "../../projects/projects.ts";
import { longest } from "../../system/text.ts";
import { DAY, localTime } from "../../system/time.ts";
import type { RecentProject } from "./recent_project.ts";
import { pathWord, runnableCommand } from "./screen.ts";

export interface Suggestion {
  text: string;
  command?: string;
}

/** What the wizard has done and found. */
export interface Outcome {
  hosts: Host[];
  recent?: RecentProject;
  /** Whether the installation stores new sessions. */
  capturesSessions: boolean;
  /** Whether past sessions were found but not imported. */
  isImportPending: boolean;
}

const RECAP_PERIOD_MS = 6 * DAY;
const MAX_WORD_LENGTH = 20;

/** Returns a word of the session's title, if a search finds that word. */
async function wordToSearch(
  context: Context,
  project: Project,
  { title = "" }: SessionSummary,
): Promise<string | undefined> {
  const words = title.toLowerCase().match(/[\p{L}\p{M}]{4,}/gu) ?? [];
  const query = longest(words.filter(({ length }) => length <= MAX_WORD_LENGTH));
  if (!query) return undefined;
  const { results } = await memoryOf(context).run(searchOperation, project, { query, limit: 1 });
  return results.length > 0 ? query : undefined;
}

async function suggestionsForProject(
  context: Context,
  hosts: Host[],
  { project, session }: RecentProject,
): Promise<Suggestion[]> {
  const { env } = context;
  const { top } = project.checkout;
  const isHere = findCheckout(env, env.cwd).top === top;
  const suggest = (text: string, ...words: string[]): Suggestion => ({
    text,
    command: runnableCommand(env, [...words, ...isHere ? [] : ["--project", pathWord(env, top)]]),
  });
  const browse = memoryOf(context).hasLocalVault
    ? [suggest("Write a page of this project's memory, to open in your browser:", "view")]
    : [];
  if (!session) return [suggest("List what is saved for this project:", "list"), ...browse];
  // Carrying work over to another agent shows best what carryover is for.
  const startable = hosts.filter((host) => host.commandWithPrompt ?? host.program);
  const nextHost = startable.find(({ id }) => id !== session.host) ?? startable[0];
  const word = await wordToSearch(context, project, session);
  const since = localTime(Date.parse(session.end) - RECAP_PERIOD_MS).slice(0, 10);
  return [
    ...nextHost
      ? [suggest(`Pick a task to carry on in ${nextHost.name}:`, "resume", "--in", nextHost.id)]
      : [],
    ...word ? [suggest("Search this project's past conversations:", "search", word)] : [],
    suggest("See what was done in your last week of work, by day:", "recap", "--since", since),
    ...browse,
  ];
}

export async function thingsToTry(context: Context, outcome: Outcome): Promise<Suggestion[]> {
  const { hosts, recent, capturesSessions, isImportPending } = outcome;
  const suggest = (text: string, command: string): Suggestion => ({
    text,
    command: runnableCommand(context.env, [command]),
  });
  const [first = "your agent", second] = hosts.map(({ name }) => name);
  const handOver = `Work on a task with ${first} in any project. Then start ${
    second ?? "a new session"
  } in the same folder, and ask "Where did we leave off?"`;
  const saveRule = `Tell ${first} a rule of your project, starting with "Save this in ` +
    `carryover:". Later sessions in that project are shown the rule.`;
  return [
    ...isImportPending ? [suggest("Bring in your past sessions:", "import")] : [],
    ...recent ? await suggestionsForProject(context, hosts, recent) : [],
    ...capturesSessions ? [{ text: handOver }] : [],
    { text: saveRule },
    suggest("After an agent's next session, check that everything works:", "doctor"),
    suggest("See what else carryover can do:", "--help"),
  ].slice(0, 3);
}
