/**
 * Reads what sessions did to the repository: their edits, commits and pull requests. There is no
 * cache. Sessions outside the period are skipped by their first and last lines, and in the other
 * sessions only the few relevant lines are parsed.
 */
import { basename } from "pathe";
import type { Environment } from "../system/environment.ts";
import { readText } from "../system/files.ts";
import { asList, parseJson } from "../system/json.ts";
import { sessionsBetween } from "../vault/sessions/periods.ts";
import { type Entry, isEntry, sessionPath } from "../vault/sessions/session.ts";

/** When a tool call ran. */
export interface Run {
  startedAt: number;
  /** Absent if the transcript has no result for the call. */
  endedAt?: number;
}

/** A command that may have made a commit or opened a pull request. */
export interface GitCommand extends Run {
  text: string;
}

export interface Activity {
  session: string;
  /** For a subagent: the session that started it. */
  parent?: string;
  author?: string;
  worktree?: string;
  startedAt: number;
  /** The commits that git or the command's exit status confirmed. */
  commits: { subject: string; at: number }[];
  commands: GitCommand[];
  subagentRuns: Run[];
  pullRequests: { address: string; at: number }[];
  /** The edits that did not fail. */
  edits: { path: string; at: number }[];
}

export interface ActivityQuery {
  since?: number;
  until?: number;
  /** Limits `edits` to files with the same base names as these. */
  paths?: string[];
}

/** Matches a command that can create a commit. */
export const COMMITTING_COMMAND =
  /\bgit(?:\.exe)? (?:-[Cc] \S+ |--\S+ )*(?:commit|revert|merge|am)(?![\w-])|\bjj (?:commit|ci|desc|describe|new|split|squash)\b|\bgt (?:create|modify)\b|\bcz (?:commit|c)\b/;
/** Matches a command that gives a pull request its title. */
export const PULL_REQUEST_COMMAND = /\b(?:gh pr|glab mr|tea prs?) (?:create|edit|update)\b/;

/** Matches somewhere in each line that `activityOf` needs, apart from commands' results. */
const RELEVANT_LINE = new RegExp(
  '"type":"(?:session|commit|pull-request)"|"edits":true|"ok":false|"name":"(?:[Tt]ask|[Aa]gent)"|' +
    `git(?:\\.exe)? (?:-|commit|revert|merge|am)|jj [cdns]|gt [cm]|cz c|[pm]rs? (?:create|edit|update)`,
  "g",
);

/** Parses the line that contains `index`, and returns the index at which that line ends. */
function entryAround(text: string, index: number): { entry?: Entry; end: number } {
  const end = text.indexOf("\n", index);
  if (end < 0) return { end: text.length };
  const entry = parseJson(text.slice(text.lastIndexOf("\n", index) + 1, end));
  return { entry: isEntry(entry) ? entry : undefined, end };
}

function resultTime(text: string, call: string, from: number): number | undefined {
  const index = text.indexOf(`"type":"result","call":"${call}"`, from);
  return index < 0 ? undefined : entryAround(text, index).entry?.at;
}

function activityOf(session: string, text: string, names: Set<string> | undefined): Activity {
  const activity: Activity = {
    session,
    startedAt: 0,
    commits: [],
    commands: [],
    subagentRuns: [],
    pullRequests: [],
    edits: [],
  };
  const editsByCall = new Map<string, Activity["edits"]>();
  const failedEdits = new Set<Activity["edits"][number]>();
  RELEVANT_LINE.lastIndex = 0;
  for (let match; (match = RELEVANT_LINE.exec(text));) {
    const { entry, end } = entryAround(text, match.index);
    RELEVANT_LINE.lastIndex = end;
    if (!entry) continue;
    const { at } = entry;
    if (entry.type === "session") {
      const { parent, author, worktree } = entry;
      Object.assign(activity, { parent, author, worktree, startedAt: at });
    } else if (entry.type === "commit") activity.commits.push({ subject: entry.text, at });
    else if (entry.type === "pull-request") activity.pullRequests.push({ address: entry.text, at });
    else if (entry.type === "result" && !entry.ok) {
      for (const edit of editsByCall.get(entry.call) ?? []) failedEdits.add(edit);
    } else if (entry.type === "tool") {
      const { command = "", call, edits, paths = [] } = entry;
      if (COMMITTING_COMMAND.test(command) || PULL_REQUEST_COMMAND.test(command)) {
        const endedAt = resultTime(text, call, end);
        activity.commands.push({ text: command, startedAt: at, endedAt });
      }
      if (/^(?:task|agent)$/i.test(entry.name)) {
        activity.subagentRuns.push({ startedAt: at, endedAt: resultTime(text, call, end) });
      }
      const edited = paths.filter((path) => edits && (!names || names.has(fileNameOf(path))))
        .map((path) => ({ path, at }));
      editsByCall.set(call, edited);
      activity.edits.push(...edited);
    }
  }
  return { ...activity, edits: activity.edits.filter((edit) => !failedEdits.has(edit)) };
}

const fileNameOf = (path: string): string => basename(path).normalize("NFC");

/** Returns the activity of each session that was active in the period and changed anything. */
export function readActivities(
  env: Environment,
  project: string,
  { since, until, paths }: ActivityQuery,
): Activity[] {
  const names = paths && new Set(paths.map(fileNameOf));
  return sessionsBetween(env, project, { since, until })
    .map((session) =>
      activityOf(session, readText(sessionPath(env, project, session)) ?? "", names)
    )
    .filter((activity) => Object.values(activity).some((list) => asList(list).length > 0));
}

/**
 * Whether an edit's path is the repository's file `path`. An agent that works in a second worktree
 * edits paths such as `/work/shop.worktrees/fix/src/cart.ts`, which count as `src/cart.ts`.
 */
export function isEditOf(editedPath: string, path: string): boolean {
  const [edited, wanted] = [editedPath.normalize("NFC"), path.normalize("NFC")];
  return edited === wanted ||
    (edited.endsWith(`/${wanted}`) &&
      /worktrees?\/(?:[^/]+\/){1,2}$/i.test(edited.slice(0, -wanted.length)));
}
