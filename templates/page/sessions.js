// Lists of sessions: the tasks in progress, and the view of all sessions.
import { commandFor, data, routeTo, sessionsById } from "./data.js";
import { badge, bulletList, command, count, filterLinks, link, metadata } from "./elements.js";
import { definitionList, make, mutedText, pagedList, relativeTime } from "./elements.js";
import { searchKey } from "./matching.js";
import { inlineMarkdown, previewText, shortLine } from "./prose.js";

const AGENT_COLOURS = 6;
const agents = [
  ...new Set(data.projects?.flatMap(({ hosts }) => hosts) ?? data.sessions.map(({ host }) => host)),
].sort();
const colourClass = (host) => `agent${agents.indexOf(host) % AGENT_COLOURS}`;

export const agentName = (host) => make(`span.agent.${colourClass(host)}`, host);
export const titleOf = ({ title, id }) => title ? previewText(title, 160) : id;

export const stateBadge = ({ status }) => status && badge(...status);

/** The text that a search finds a session by, apart from its conversation. */
export function searchKeyOfSession(session) {
  const { title, firstTask, branch, firstBranch, id } = session;
  return session.searchKey ??= searchKey([title, firstTask, branch, firstBranch, id].join("\n"));
}

/** Shows why a session matches, for terms that are in neither its title nor its latest branch. */
export function otherMatchingFields({ title, branch, firstTask, firstBranch, id }, terms) {
  let unshownTerms = terms.filter((term) => !searchKey([title, branch].join("\n")).includes(term));
  const fields = { "First task": firstTask, "Started on": firstBranch, "Id": id };
  return Object.entries(fields).map(([label, value = ""]) => {
    const matched = unshownTerms.filter((term) => searchKey(value).includes(term));
    unshownTerms = unshownTerms.filter((term) => !matched.includes(term));
    return matched.length > 0 && make("div.excerpt", `${label}: ${previewText(value, 160)}`);
  });
}

export function failedCommandBox(text, error) {
  return make("div.failure", make("code", text), error && make("samp", error));
}

function taskCard(session) {
  const { next, failedCommand, error, answer } = session.state;
  const more = next.length > 3 ? [`and ${next.length - 3} more`] : [];
  return make(
    "article.card",
    make(
      "div.line",
      make(
        "h3",
        link(routeTo(["session", session.id]), "a", titleOf(session)),
      ),
      stateBadge(session),
    ),
    metadata(agentName(session.host), session.branch, relativeTime(session.end)),
    definitionList(
      ["Next", next.length > 0 && bulletList([...next.slice(0, 3).map(inlineMarkdown), ...more])],
      ["Failing", failedCommand && failedCommandBox(shortLine(failedCommand, 160), error)],
      ["Last said", answer && previewText(answer, 220)],
    ),
  );
}

/** The unfinished work of the last week. */
export function tasksInProgress() {
  const open = data.active.map((id) => sessionsById.get(id)).filter((session) => session?.state);
  const latest = data.sessions.find(({ state, background }) => state && !background);
  if (!latest) return mutedText("Nothing yet. An agent's task shows here once it begins.");
  if (open.length === 0) {
    return [mutedText("Nothing of the last week is left open. The latest task:"), taskCard(latest)];
  }
  const rest = open.slice(4);
  return [make("div.cards", open.slice(0, 4).map(taskCard)), pagedList(rest, sessionRow, 4)];
}

export function sessionRow(session) {
  const { id, host, branch, end, prompts, failures, background, scripted } = session;
  const { commits, pullRequests } = session;
  return link(
    routeTo(["session", id]),
    "a.row",
    make("div.line", make("span.name", titleOf(session)), stateBadge(session)),
    metadata(
      agentName(host),
      branch,
      relativeTime(end),
      prompts > 0 && count(prompts, "prompt"),
      commits.length > 0 && count(commits.length, "commit"),
      pullRequests.length > 0 && count(pullRequests.length, "pull request"),
      failures > 0 && count(failures, "failed step"),
      background ? "background" : scripted && "scripted",
    ),
  );
}

/** A link to a pull request. Anything but a plain http or https URL stays text. */
export function pullRequestLink(href) {
  if (!/^https?:\/\/[\w.:-]+(?:\/[\w.~%-]+)+\/\d+$/.test(href)) return make("span", href);
  // The link's text is its URL, because anyone may have written a synced session.
  const anchor = link(href, "a", href.replace(/^https:\/\//, ""));
  return Object.assign(anchor, { rel: "noreferrer", target: "_blank" });
}

export function noSessions() {
  return [mutedText("No sessions yet. This brings in past ones:"), command("carryover import")];
}

export function sessionsView(_, { agent }) {
  const sessionsOf = (host) => data.sessions.filter((session) => !host || session.host === host);
  const choice = (host) => [
    host ? agentName(host) : "All",
    sessionsOf(host).length,
    routeTo(["sessions"], { agent: host }),
    host === agent,
  ];
  return [
    make("h1", "Sessions"),
    data.sessions.length === 0 && noSessions(),
    agents.length > 1 && filterLinks("Agents", [undefined, ...agents].map(choice)),
    pagedList(sessionsOf(agent), sessionRow),
    data.unlisted > 0 && [
      mutedText(`Left out for size: ${count(data.unlisted, "older session")}. This lists all:`),
      command(commandFor("sessions", "--limit", String(data.sessions.length + data.unlisted))),
    ],
  ];
}
