// The first view: of one project, or of all.
import { address, data } from "./data.js";
import { badge, count, facts, link, make, quiet, rows, section, when } from "./elements.js";
import { briefSummary, lessonRow, noRecords, openRecords } from "./memory.js";
import { recordRow, reviewRows } from "./memory.js";
import { gist, wordsOf } from "./prose.js";
import { latestDays } from "./recap.js";
import { agentName, noSessions, stateBadge, tasksInProgress } from "./sessions.js";

export function homeView() {
  const all = (name, amount) =>
    amount > 0 && link(address([name]), "a", `All ${amount.toLocaleString("en")} →`);
  const [records, review] = [openRecords(), reviewRows()];
  const lessons = data.lessons.slice(0, 2).map((lesson) => () => lessonRow(lesson));
  const learned = [...records.slice(0, 4).map((record) => () => recordRow(record)), ...lessons];
  return [
    make("h1.unseen", "Overview"),
    section("In progress", undefined, tasksInProgress()),
    section(
      "What the next agent will be told",
      link(address(["brief"]), "a", "In full →"),
      briefSummary(),
    ),
    section(
      "What happened",
      data.recap.days.length > 0 && link(address(["recap"]), "a", "Every day →"),
      latestDays(),
    ),
    section(
      "What has been learned",
      all("learned", records.length + data.lessons.length),
      rows(learned, (draw) => draw()) || noRecords(),
    ),
    section(
      "What needs review",
      all("review", review.length),
      rows(review.slice(0, 3), (draw) => draw()) || quiet("Nothing needs you."),
    ),
  ];
}

function projectCard({ id, name, remote, sessions, records, review, last, hosts, tasks }) {
  const page = `${encodeURIComponent(id)}/view.html`;
  const shown = tasks.filter(({ state }) => state);
  const task = (session) =>
    link(
      page + address(["session", session.id]),
      "a.row",
      make("div.line", gist(session.state.task ?? session.id, 140), stateBadge(session)),
      facts(agentName(session.host), session.state.branch, when(session.end)),
    );
  return make(
    "section",
    make(
      "div.heading",
      make("h2", link(page, "a", name)),
      review > 0 && link(page + address(["review"]), "a", badge(`${review} to review`, "warn")),
    ),
    facts(
      remote,
      count(sessions, "session"),
      count(records, "record"),
      hosts.map(agentName),
      last && when(last),
    ),
    rows(shown, task, 3) || quiet("No task yet."),
  );
}

export function projectsView(_, { q: query }) {
  const words = wordsOf(query);
  const projects = data.projects.filter(({ name, remote, tasks }) => {
    const text = [name, remote, ...tasks.map(({ state }) => state?.task)].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
  return [
    make("h1", count(projects.length, "project")),
    query && quiet("This looks at names and tasks. A project's page searches its conversations."),
    data.projects.length === 0 ? noSessions() : projects.map(projectCard),
  ];
}
