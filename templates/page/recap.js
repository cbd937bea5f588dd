// The recap view: each day's tasks, with their commits, pull requests and merge states.
import { commandFor, data, routeTo, sessionsById } from "./data.js";
import {
  badge,
  bulletList,
  collapsible,
  command,
  count,
  formatDate,
  link,
  metadata,
} from "./elements.js";
import { make, mutedText, pagedList, section } from "./elements.js";
import { previewText } from "./prose.js";
import { agentName, noSessions, pullRequestLink } from "./sessions.js";

const MAX_UNCOLLAPSED_COMMITS = 3;
const DAY_FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: "full", timeZone: "UTC" });
const dayTitle = (date) => DAY_FORMAT.format(new Date(date));

function taskBadges({ state, base, branch = base, probable, uncommitted, unpushed }) {
  const mergeState = state === "open"
    ? "Open"
    : `${branch === base ? "On" : "Merged into"} ${base}`;
  const label = probable
    ? `Probably ${mergeState[0].toLowerCase()}${mergeState.slice(1)}`
    : mergeState;
  return make(
    "span.badges",
    state && badge(label, state === "open" ? "warn" : "ok"),
    unpushed && badge("Not pushed", "warn"),
    uncommitted && badge("Uncommitted", "warn"),
  );
}

function commitList(commits) {
  const line = ({ id, subject, probable }) => [
    probable ? "Probably in commit " : "Commit ",
    id && [make("code", id.slice(0, 8)), " "],
    subject,
  ];
  const list = () => bulletList(commits.map(line));
  return commits.length > 0 && make(
    "div.excerpt",
    commits.length > MAX_UNCOLLAPSED_COMMITS
      ? collapsible("details", count(commits.length, "commit"), list)
      : list(),
  );
}

function taskRow(task) {
  const { id, message, host, teammate, branch, start, files, commits, pullRequests } = task;
  const name = previewText(task.task, 160);
  const href = routeTo(["session", id], { message: message?.split(":").at(-1) });
  return make(
    "div.row.task",
    make(
      "div.line",
      make("h3", sessionsById.has(id) ? link(href, "a", name) : name),
      taskBadges(task),
    ),
    metadata(
      agentName(host),
      teammate && `by teammate ${teammate}`,
      branch,
      formatDate(start, "clock"),
      task.continued && "continued",
      task.scripted && "unattended",
      files > 0 && `${count(files, "file")} edited`,
      pullRequests.map(pullRequestLink),
    ),
    commitList(commits),
  );
}

/** A day's tasks, newest first, with the unattended runs last. */
function taskRows({ sessions }, size) {
  return pagedList(
    sessions.toReversed().sort((a, b) => !!a.scripted - !!b.scripted),
    taskRow,
    size,
  );
}

/** The latest days, up to the day that brings the number of tasks to five. */
export function latestDays() {
  let taskCount = 0;
  const days = data.recap.days.filter(({ sessions }) =>
    (taskCount += sessions.length) - sessions.length < 5
  );
  return days.length === 0
    ? noSessions()
    : days.map((day) => [make("p.quiet", dayTitle(day.date)), taskRows(day, 5)]);
}

export function recapView() {
  const { days, since, gitProblems = [] } = data.recap;
  const hasEarlier = data.unlisted > 0 || data.sessions.some(({ start }) => start < since);
  return [
    make("h1", "Recap"),
    gitProblems.map((problem) => mutedText(`Some merge states are missing. ${problem}`)),
    days.length === 0 && noSessions(),
    days.map((day) => section(dayTitle(day.date), undefined, taskRows(day, 20))),
    hasEarlier && days.length > 0 && [
      mutedText(`This goes back to ${formatDate(since)}. This shows the week before:`),
      command(commandFor("recap", "--until", since)),
    ],
  ];
}
