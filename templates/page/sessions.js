// Sessions seen from outside: the tasks in progress, and the list of all.
import { address, commandFor, data, sessionsById } from "./data.js";
import { badge, bullets, chips, command, count, facts, link } from "./elements.js";
import { make, pairs, quiet, rows, when } from "./elements.js";
import { gist, inline } from "./prose.js";

const AGENT_COLOURS = 6;
const agents = [
  ...new Set(data.projects?.flatMap(({ hosts }) => hosts) ?? data.sessions.map(({ host }) => host)),
].sort();
const colourOf = (host) => `agent${agents.indexOf(host) % AGENT_COLOURS}`;

export const agentName = (host) => make(`span.agent.${colourOf(host)}`, host);
export const titleOf = ({ title, id }) => title ? gist(title, 160) : id;

export function stateBadge({ state }) {
  if (state?.failedCommand) return badge("Left failing", "fail");
  if (state?.looseEnds.includes("interrupted")) return badge("Interrupted", "warn");
  if (state?.mergedInto) return badge(`Merged into ${state.mergedInto}`, "ok");
  if (state?.next.length) return badge(`${count(state.next.length, "step")} left`, "warn");
  return state?.commits.length > 0 && !state.uncommitted && badge("Committed", "ok");
}

export function failure(text, error) {
  return make("div.failure", make("code", text), error && make("samp", error));
}

function taskCard(session) {
  const { task, branch, next, failedCommand, error, answer } = session.state;
  const more = next.length > 3 ? [`and ${next.length - 3} more`] : [];
  return make(
    "article.card",
    make(
      "div.line",
      make("h3", link(address(["session", session.id]), "a", gist(task ?? titleOf(session), 170))),
      stateBadge(session),
    ),
    facts(agentName(session.host), branch, when(session.end)),
    pairs(
      ["Next", next.length > 0 && bullets([...next.slice(0, 3).map(inline), ...more])],
      ["Failing", failedCommand && failure(gist(failedCommand, 160), error)],
      ["Last said", answer && gist(answer, 220)],
    ),
  );
}

/** The unfinished work of the last week. */
export function tasksInProgress() {
  const open = data.active.map((id) => sessionsById.get(id)).filter((session) => session?.state);
  const latest = data.sessions.find(({ state, background }) => state && !background);
  if (!latest) return quiet("Nothing yet. An agent's task shows here once it begins.");
  if (open.length === 0) {
    return [quiet("Nothing of the last week is left open. The latest task:"), taskCard(latest)];
  }
  const rest = open.slice(4);
  return [make("div.cards", open.slice(0, 4).map(taskCard)), rows(rest, sessionRow, 4)];
}

export function sessionRow(session) {
  const { id, host, branch, end, prompts, failures, background, scripted } = session;
  const { commits, pullRequests } = session;
  return link(
    address(["session", id]),
    "a.row",
    make("div.line", make("span.name", titleOf(session)), stateBadge(session)),
    facts(
      agentName(host),
      branch,
      when(end),
      prompts > 0 && count(prompts, "prompt"),
      commits.length > 0 && count(commits.length, "commit"),
      pullRequests.length > 0 && count(pullRequests.length, "pull request"),
      failures > 0 && count(failures, "failed step"),
      background ? "background" : scripted && "scripted",
    ),
  );
}

/** A link to a pull request. An address that is not plainly a web address stays text. */
export function pullRequestLink(href) {
  if (!/^https?:\/\/[\w.:-]+(?:\/[\w.~%-]+)+\/\d+$/.test(href)) return make("span", href);
  // The link shows where it leads: a synced session may have been written by anyone.
  const anchor = link(href, "a", href.replace(/^https:\/\//, ""));
  return Object.assign(anchor, { rel: "noreferrer", target: "_blank" });
}

export function noSessions() {
  return [quiet("No sessions yet. This brings in past ones:"), command("carryover import")];
}

export function sessionsView(_, { agent }) {
  const by = (host) => data.sessions.filter((session) => !host || session.host === host);
  const choice = (host) => [
    host ? agentName(host) : "All",
    by(host).length,
    address(["sessions"], { agent: host }),
    host === agent,
  ];
  return [
    make("h1", "Sessions"),
    data.sessions.length === 0 && noSessions(),
    agents.length > 1 && chips("Agents", [undefined, ...agents].map(choice)),
    rows(by(agent), sessionRow),
    data.unlisted > 0 && [
      quiet(`Left out for size: ${count(data.unlisted, "older session")}. This lists all:`),
      command(commandFor("sessions", "--limit", String(data.sessions.length + data.unlisted))),
    ],
  ];
}
