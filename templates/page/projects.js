// The overview of all projects, with a search of their names and of their sessions' tasks.
import { data, routeTo } from "./data.js";
import { announce, badge, count, formatDate, link, make, metadata } from "./elements.js";
import { mutedText, pagedList, relativeTime, section } from "./elements.js";
import { hasAllTerms, highlightTerms, queryTerms, searchKey } from "./matching.js";
import { agentName, noSessions, searchKeyOfSession, stateBadge, titleOf } from "./sessions.js";
import { otherMatchingFields } from "./sessions.js";

const TASKS_SHOWN = { featured: 3, matching: 10 };
/** A project's entry shows its date if its page is this much older than the overview. */
const OUTDATED_AFTER_MS = 60_000;

const pageOf = ({ id }) => `${encodeURIComponent(id)}/view.html`;
const featuredTasks = ({ tasks }) => tasks.filter(({ isFeatured }) => isFeatured);

function projectCard({ project, tasks, isTaskMatch }, query, terms) {
  const { name, remote, sessions, records, review, last, hosts, writtenAt } = project;
  const page = pageOf(project);
  const taskRow = (task) =>
    link(
      page + routeTo(["session", task.id], { q: isTaskMatch && query }),
      "a.row",
      make("div.line", make("span", titleOf(task)), stateBadge(task)),
      isTaskMatch && otherMatchingFields(task, terms),
      metadata(agentName(task.host), task.branch, relativeTime(task.end)),
    );
  const heading = make(
    "div.heading",
    highlightTerms(make("h2", link(page, "a", name)), terms),
    review > 0 && link(page + routeTo(["review"]), "a", badge(`${review} to review`, "warn")),
  );
  return make(
    "section",
    heading,
    metadata(
      remote && highlightTerms(make("span", remote), terms),
      count(sessions, "session"),
      count(records, "record"),
      hosts.map(agentName),
      last && relativeTime(last),
      data.now - writtenAt > OUTDATED_AFTER_MS && `as of ${formatDate(writtenAt, "both")}`,
    ),
    pagedList(
      tasks,
      (task) => highlightTerms(taskRow(task), terms),
      isTaskMatch ? TASKS_SHOWN.matching : TASKS_SHOWN.featured,
    ) || mutedText("No task yet."),
  );
}

/**
 * Returns the project with the tasks to list, or `[]` if nothing matches. Terms in the project's
 * name select the project, and the other terms must all be in one task.
 */
function matchProject(project, terms) {
  const nameKey = searchKey(`${project.name} ${project.remote ?? ""}`);
  const otherTerms = terms.filter((term) => !nameKey.includes(term));
  const taskTerms = otherTerms.length > 0 ? otherTerms : terms;
  const tasks = project.tasks.filter((task) => hasAllTerms(searchKeyOfSession(task), taskTerms));
  if (terms.length > 0 && tasks.length > 0) return { project, tasks, isTaskMatch: true };
  return otherTerms.length === 0 ? { project, tasks: featuredTasks(project) } : [];
}

export function projectsView(_, { q: query }) {
  const terms = queryTerms(query);
  const matches = data.projects.flatMap((project) => matchProject(project, terms));
  const searchLink = (project) =>
    link(pageOf(project) + routeTo(["search"], { q: query }), "a", project.name);
  if (terms.length > 0) announce(count(matches.length, "project"));
  return [
    make("h1", count(matches.length, "project")),
    data.projects.length === 0 && noSessions(),
    matches.map((match) => projectCard(match, query, terms)),
    terms.length > 0 && data.projects.length > 0 && section(
      "Search further",
      undefined,
      mutedText(
        "This page searches names, tasks and branches. Search the conversations and records of:",
      ),
      make("div.chips", data.projects.map(searchLink)),
    ),
  ];
}
