// The recap: by day, each task with its commits and pull requests, and whether it is merged.
import { address, commandFor, data, sessionsById } from "./data.js";
import { badge, bullets, command, count, dateText, facts, fold, link } from "./elements.js";
import { make, quiet, rows, section } from "./elements.js";
import { gist } from "./prose.js";
import { agentName, noSessions, pullRequestLink } from "./sessions.js";

const COMMITS_UNFOLDED = 3;
const DAY_FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: "full", timeZone: "UTC" });
const dayTitle = (date) => DAY_FORMAT.format(new Date(date));

function taskBadges({ state, base, branch = base, probable, uncommitted, unpushed }) {
  const verdict = state === "open" ? "Open" : `${branch === base ? "On" : "Merged into"} ${base}`;
  const label = probable ? `Probably ${verdict[0].toLowerCase()}${verdict.slice(1)}` : verdict;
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
  const list = () => bullets(commits.map(line));
  return commits.length > 0 && make(
    "div.excerpt",
    commits.length > COMMITS_UNFOLDED
      ? fold("details", count(commits.length, "commit"), list)
      : list(),
  );
}

function taskRow(task) {
  const { id, message, host, teammate, branch, start, files, commits, pullRequests } = task;
  const name = gist(task.task, 160);
  const place = address(["session", id], { message: message?.split(":").at(-1) });
  return make(
    "div.row.task",
    make(
      "div.line",
      make("h3", sessionsById.has(id) ? link(place, "a", name) : name),
      taskBadges(task),
    ),
    facts(
      agentName(host),
      teammate && `by teammate ${teammate}`,
      branch,
      dateText(start, "clock"),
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
  return rows(sessions.toReversed().sort((a, b) => !!a.scripted - !!b.scripted), taskRow, size);
}

/** The latest days, as many as it takes to show about five tasks. */
export function latestDays() {
  let shown = 0;
  const days = data.recap.days.filter(({ sessions }) =>
    (shown += sessions.length) - sessions.length < 5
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
    gitProblems.map((problem) => quiet(`Some merge states are missing. ${problem}`)),
    days.length === 0 && noSessions(),
    days.map((day) => section(dayTitle(day.date), undefined, taskRows(day, 20))),
    hasEarlier && days.length > 0 && [
      quiet(`This goes back to ${dateText(since)}. This shows the week before:`),
      command(commandFor("recap", "--until", since)),
    ],
  ];
}
