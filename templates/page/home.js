// The start views: the overview of one project, and the list of all projects.
import { data, routeTo } from "./data.js";
import {
  badge,
  count,
  link,
  make,
  metadata,
  mutedText,
  pagedList,
  relativeTime,
  section,
} from "./elements.js";
import { briefSummary, lessonRow, noRecords, openRecords } from "./memory.js";
import { recordRow, reviewRows } from "./memory.js";
import { previewText, queryTerms } from "./prose.js";
import { latestDays } from "./recap.js";
import { agentName, noSessions, stateBadge, tasksInProgress } from "./sessions.js";

export function homeView() {
  const linkToAll = (name, amount) =>
    amount > 0 && link(routeTo([name]), "a", `All ${amount.toLocaleString("en")} →`);
  const [records, review] = [openRecords(), reviewRows()];
  const lessons = data.lessons.slice(0, 2).map((lesson) => () => lessonRow(lesson));
  const learned = [...records.slice(0, 4).map((record) => () => recordRow(record)), ...lessons];
  return [
    make("h1.unseen", "Overview"),
    section("In progress", undefined, tasksInProgress()),
    section(
      "What the next agent will be told",
      link(routeTo(["brief"]), "a", "In full →"),
      briefSummary(),
    ),
    section(
      "What happened",
      data.recap.days.length > 0 && link(routeTo(["recap"]), "a", "Every day →"),
      latestDays(),
    ),
    section(
      "What has been learned",
      linkToAll("learned", records.length + data.lessons.length),
      pagedList(learned, (render) => render()) || noRecords(),
    ),
    section(
      "What needs review",
      linkToAll("review", review.length),
      pagedList(review.slice(0, 3), (render) => render()) || mutedText("Nothing needs you."),
    ),
  ];
}

function projectCard({ id, name, remote, sessions, records, review, last, hosts, tasks }) {
  const page = `${encodeURIComponent(id)}/view.html`;
  const shown = tasks.filter(({ state }) => state);
  const task = (session) =>
    link(
      page + routeTo(["session", session.id]),
      "a.row",
      make("div.line", previewText(session.state.task ?? session.id, 140), stateBadge(session)),
      metadata(agentName(session.host), session.state.branch, relativeTime(session.end)),
    );
  return make(
    "section",
    make(
      "div.heading",
      make("h2", link(page, "a", name)),
      review > 0 && link(page + routeTo(["review"]), "a", badge(`${review} to review`, "warn")),
    ),
    metadata(
      remote,
      count(sessions, "session"),
      count(records, "record"),
      hosts.map(agentName),
      last && relativeTime(last),
    ),
    pagedList(shown, task, 3) || mutedText("No task yet."),
  );
}

export function projectsView(_, { q: query }) {
  const terms = queryTerms(query);
  const projects = data.projects.filter(({ name, remote, tasks }) => {
    const text = [name, remote, ...tasks.map(({ state }) => state?.task)].join(" ").toLowerCase();
    return terms.every((term) => text.includes(term));
  });
  return [
    make("h1", count(projects.length, "project")),
    query &&
    mutedText("This looks at names and tasks. A project's page searches its conversations."),
    data.projects.length === 0 ? noSessions() : projects.map(projectCard),
  ];
}
