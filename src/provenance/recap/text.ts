/** Writes a recap as a stand-up note that fits a budget. */
import { byteLength, count } from "../../system/text.ts";
import { localTime } from "../../system/time.ts";
import { oneLine } from "../../text/sanitise.ts";
import type { Recap, RecapDay, RecapItem } from "./recap.ts";

export const RECAP_BUDGET_BYTES = 8000;
const MAX_OPEN_LISTED = 8;
const MAX_LATER_REQUESTS = 3;
/** A day's scripted runs that changed nothing are only counted, if there are more than this. */
const MAX_SCRIPTED_LISTED = 2;
const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

/** How much is said of each task. With no `commits`, a task takes one line. */
interface Detail {
  nameBytes: number;
  commits?: number;
  /** Whether to name the branch of work that is not open. */
  branch: boolean;
}

const FULL: Detail = { nameBytes: 160, commits: 30, branch: true };
const BRIEFEST: Detail = { nameBytes: 72, branch: false };
const DETAILS: Detail[] = [
  FULL,
  { nameBytes: 160, commits: 5, branch: true },
  { nameBytes: 120, commits: 2, branch: true },
  { nameBytes: 110, branch: true },
  BRIEFEST,
];

const dayName = (date: string): string => `${WEEKDAYS[new Date(date).getUTCDay()]} ${date}`;
const isOpen = ({ state, uncommitted }: RecapItem): boolean => state === "open" || !!uncommitted;
const hasDelivered = ({ commits, pullRequests }: RecapItem): boolean =>
  commits.length + pullRequests.length > 0;
const madeCommits = ({ commits }: Pick<RecapItem, "commits">): RecapItem["commits"] =>
  commits.filter(({ probable }) => !probable);
const taskKey = ({ id, message, task }: RecapItem): string => `${message ?? id} ${task}`;
const pullRequestLabel = (address: string): string =>
  `PR #${oneLine(address.replace(/.*\//, ""), 12)}`;

const projectPrefix = ({ name }: RecapItem["project"], isWanted: boolean): string =>
  isWanted ? `[${oneLine(name, 40)}] ` : "";

/** Describes where a task's work is now, such as "branch csv, merged into main". */
function whereabouts(item: RecapItem, detail: Detail): (string | false | undefined)[] {
  const { branch, state, base = "", probable, unpushed, uncommitted, pullRequests } = item;
  const isMerged = state === "merged";
  const isOnBase = (branch ?? base) === base;
  const landing = isOnBase && pullRequests.length === 0 ? "on" : "merged into";
  const verdict = isMerged ? `${landing} ${oneLine(base, 60)}` : "open";
  return [
    branch && !(isMerged && isOnBase) && (detail.branch || isOpen(item)) &&
    `branch ${oneLine(branch, 80)}`,
    state && (probable ? `probably ${verdict}` : verdict),
    unpushed && "not pushed",
    uncommitted && "uncommitted edits",
  ];
}

/** Shortens session ids to a start that `get` takes, and that no other listed session shares. */
function shortIds(days: RecapDay[]): Map<string, string> {
  const ids = [...new Set(days.flatMap(({ sessions }) => sessions.map(({ id }) => id)))].sort();
  return new Map(ids.map((id, index) => {
    // A time-ordered UUID starts with the time, so sessions of the same minute share its first
    // group.
    const [start = id] = /^.*?-[\da-f]{8}-[\da-f]{4}(?=-7)|^.*?-[\da-f]{8}(?=-)/.exec(id) ?? [];
    const isShared = [ids[index - 1], ids[index + 1]].some((other) => other?.startsWith(start));
    return [id, isShared ? id : start];
  }));
}

/** Lists a task's last requests, where no commit of the task says what was done. */
function laterRequestLines({ laterRequests, commits }: RecapItem): string[] {
  if (madeCommits({ commits }).length > 0) return [];
  const omitted = laterRequests.length - MAX_LATER_REQUESTS;
  return [
    ...omitted > 0 ? [`(${count(omitted, "more request")})`] : [],
    ...laterRequests.slice(-MAX_LATER_REQUESTS).map((text) => `Then asked: ${oneLine(text, 140)}`),
  ];
}

function itemLines(item: RecapItem, detail: Detail, id: string, namesProject: boolean): string[] {
  const { task, request, teammate, commits, pullRequests, files } = item;
  const made = madeCommits(item).length;
  const isOneLine = detail.commits === undefined;
  const facts = [
    !isOneLine && oneLine(item.host, 40),
    teammate && `by teammate ${oneLine(teammate, 100)}`,
    item.scripted && "unattended",
    item.continued && "continued",
    ...whereabouts(item, detail),
    ...isOneLine ? pullRequests.slice(0, 3).map(pullRequestLabel) : [],
    isOneLine && made > 0 && (detail.branch || pullRequests.length === 0) && count(made, "commit"),
    made + pullRequests.length === 0 && files > 0 && `${count(files, "file")} edited`,
    files > 0 && !!item.base && !item.state && !item.uncommitted && !hasDelivered(item) &&
    "no commit found",
    oneLine(id + (item.message?.slice(item.id.length) ?? ""), 240),
  ];
  const project = projectPrefix(item.project, namesProject);
  const head = `- ${project}${oneLine(task, detail.nameBytes)} (${
    facts.filter(Boolean).join(", ")
  })`;
  if (isOneLine) return [head];
  const listed = commits.slice(0, detail.commits);
  const isAskedOtherwise = request && !request.startsWith(task.replace(/…$/, "")) &&
    !item.continued;
  const lines = [
    (detail.commits ?? 0) > 2 && isAskedOtherwise && `Asked: ${oneLine(request, 140)}`,
    ...detail === FULL ? laterRequestLines(item) : [],
    ...listed.map(({ subject, id, probable }) =>
      `${probable ? "Probably in commit" : "Commit"}${id ? ` ${id.slice(0, 8)}` : ""}: ${
        oneLine(subject, 120)
      }`
    ),
    commits.length > listed.length && `and ${count(commits.length - listed.length, "more commit")}`,
    ...pullRequests.map((address) => `Pull request: ${oneLine(address, 300)}`),
  ];
  return [head, ...lines.filter(Boolean).map((line) => `  ${line}`)];
}

/**
 * Orders a day's tasks by which to keep: the user's own, open ones, and then those that did most.
 */
function byImportance(items: RecapItem[]): RecapItem[] {
  const ranks = (item: RecapItem): number[] =>
    [
      !item.scripted,
      !item.teammate,
      isOpen(item),
      item.pullRequests.length > 0,
      item.commits.length,
      item.files,
    ]
      .map(Number);
  return items.toSorted((a, b) =>
    ranks(b).map((rank, index) => rank - (ranks(a)[index] ?? 0)).find(Boolean) ?? 0
  );
}

function listLine(heading: string, labels: string[]): string[] {
  const more = labels.length > MAX_OPEN_LISTED
    ? [`and ${labels.length - MAX_OPEN_LISTED} more`]
    : [];
  return labels.length > 0
    ? [`${heading}: ${[...labels.slice(0, MAX_OPEN_LISTED), ...more].join("; ")}.`]
    : [];
}

/**
 * Returns the line that lists the open work by branch, or nothing if no work is known to be open.
 */
function stillOpen(items: RecapItem[], namesProject: boolean): string[] {
  const groups = Map.groupBy(
    items.filter(isOpen),
    ({ project, branch, teammate }) => `${project.id} ${branch} ${teammate}`,
  );
  const labels = [...groups.values()].map((group) => {
    const { project, branch = "the work tree", teammate } = group[0] as RecapItem;
    const facts = [
      teammate && `by teammate ${oneLine(teammate, 40)}`,
      ...group.flatMap(({ pullRequests }) => pullRequests.map(pullRequestLabel)).slice(0, 2),
      group.some(({ state }) => state === "open") && "not merged",
      group.some(({ uncommitted }) => uncommitted) && "uncommitted edits",
    ];
    return `${projectPrefix(project, namesProject)}${oneLine(branch, 80)} (${
      facts.filter(Boolean).join(", ")
    })`;
  });
  return listLine("Still open", labels);
}

/**
 * Returns the line that lists the pull requests of which git knows neither a merge nor a branch.
 */
function unsettled(items: RecapItem[], namesProject: boolean): string[] {
  const labels = items.filter(({ state, base }) => base && !state).flatMap((
    { project, pullRequests },
  ) =>
    pullRequests.map((address) => projectPrefix(project, namesProject) + pullRequestLabel(address))
  );
  return listLine("Git does not show what became of", labels);
}

function periodName({ since, until }: Recap): string {
  const [start, end] = [since, until].map((time) => time && localTime(Date.parse(time)));
  const first = start?.replace(/ 00:00$/, "");
  // A period that ends at midnight is named by its last day.
  const last = until && end?.endsWith(" 00:00")
    ? localTime(Date.parse(until) - 1).slice(0, 10)
    : end;
  return !last ? `since ${first}` : last === first ? `on ${first}` : `from ${first} to ${last}`;
}

function emptyRecap(recap: Recap): string {
  const date = recap.lastWork && localTime(Date.parse(recap.lastWork)).slice(0, 10);
  const advice = date
    ? `The last work before that was on ${dayName(date)}: recap --until ${date} shows it.`
    : "Nothing earlier is stored. carryover import finds past sessions.";
  return `No work ${periodName(recap)}. ${advice}`;
}

function headLines(recap: Recap): string[] {
  const items = recap.days.flatMap(({ sessions }) => sessions);
  const totals = [
    count(new Set(items.map(taskKey)).size, "task"),
    count(items.flatMap(madeCommits).length, "commit"),
    count(new Set(items.flatMap(({ pullRequests }) => pullRequests)).size, "pull request"),
  ].filter((total) => !total.startsWith("0"));
  return [
    `Work ${periodName(recap)}: ${totals.join(", ")}.`,
    ...stillOpen(items, !!recap.allProjects),
    ...unsettled(items, !!recap.allProjects),
    ...(recap.gitProblems ?? []).slice(0, 3).map((problem) =>
      `Some merge states are missing. ${oneLine(problem, 240)}`
    ),
    ...recap.unread ? [`Not read: ${count(recap.unread, "older session")} of the period.`] : [],
  ];
}

/** Says what was left out, and how to see it. */
function footLines(
  { days }: Recap,
  detail: Detail,
  shownDays: number,
  hiddenTasks: number,
): string[] {
  const items = days.flatMap(({ sessions }) => sessions);
  const hidesDetail = items.some(({ commits, pullRequests }) =>
    commits.length > (detail.commits ?? 0) || (!detail.commits && pullRequests.length > 0)
  );
  const dropped = days.slice(shownDays);
  const busiest = days.reduce((a, b) => b.sessions.length > a.sessions.length ? b : a);
  const middle = localTime(Date.parse(busiest.sessions[busiest.sessions.length >> 1]?.start ?? ""));
  const shorter = dropped[0]
    ? `--since ${dropped.at(-1)?.date} --until ${dropped[0].date}`
    : days.length > 1
    ? `--since ${busiest.date} --until ${busiest.date}`
    : `--since "${middle}" --until ${busiest.date}`;
  const leftOut = [
    hiddenTasks > 0 && count(hiddenTasks, "task"),
    dropped.length > 0 && count(dropped.length, "earlier day"),
    (hidesDetail || detail !== FULL) && "some details",
  ].filter(Boolean);
  return leftOut.length === 0 ? [] : [
    "",
    `Left out for length: ${
      leftOut.join(", ")
    }. A shorter period shows more, as in recap ${shorter}. --json has everything.`,
  ];
}

/**
 * Returns the recap in at most `budget` bytes. What is given up, in order: the details of every
 * task, until each takes one line; the least important tasks of the fullest days, until each day
 * has one; and then the oldest days.
 */
export function formatRecap(recap: Recap, budget = RECAP_BUDGET_BYTES): string {
  const { days, allProjects = false } = recap;
  if (days.length === 0) return emptyRecap(recap);
  const [head, ids] = [headLines(recap), shortIds(days)];
  const rankedDays = days.map(({ date, sessions }) => {
    const idle = sessions.filter((item) => item.scripted && !hasDelivered(item) && !isOpen(item));
    const counted = new Set(idle.length > MAX_SCRIPTED_LISTED ? idle : []);
    return {
      date,
      sessions,
      counted,
      ranked: byImportance(sessions.filter((item) => !counted.has(item))),
    };
  });
  const render = (detail: Detail, perDay: number, shownDays: number): string => {
    const body = rankedDays.slice(0, shownDays).flatMap(({ date, sessions, counted, ranked }) => {
      const shown = new Set(ranked.slice(0, perDay));
      const [example] = counted;
      return [
        "",
        dayName(date),
        ...sessions.filter((item) => shown.has(item)).flatMap((item) =>
          itemLines(
            item,
            detail,
            detail === FULL ? item.id : ids.get(item.id) ?? item.id,
            allProjects,
          )
        ),
        ...ranked.length > perDay ? [`- and ${count(ranked.length - perDay, "more task")}`] : [],
        ...example
          ? [
            `- ${count(counted.size, "run")} of scripts or subagents with no commit, such as: ${
              oneLine(example.task, 60)
            } (${ids.get(example.id)})`,
          ]
          : [],
      ];
    });
    const hiddenTasks = rankedDays.slice(0, shownDays)
      .reduce((sum, { ranked }) => sum + Math.max(0, ranked.length - perDay), 0);
    return [...head, ...body, ...footLines(recap, detail, shownDays, hiddenTasks)].join("\n");
  };
  const fits = (text: string): boolean => byteLength(text) <= budget;
  for (const detail of DETAILS) {
    const text = render(detail, Infinity, days.length);
    if (fits(text)) return text;
  }
  let [perDay, shownDays] = [1, 1];
  while (shownDays < days.length && fits(render(BRIEFEST, 1, shownDays + 1))) shownDays++;
  while (shownDays === days.length && fits(render(BRIEFEST, perDay + 1, shownDays))) perDay++;
  return render(BRIEFEST, perDay, shownDays);
}
