// The view of one session: a summary of its outcome, above its conversation.
import { renderConversation } from "./conversation.js";
import { commandFor, data, routeTo, sessionsById } from "./data.js";
import { bulletList, command, count, definitionList, formatDate } from "./elements.js";
import { formatDuration, link, make, metadata } from "./elements.js";
import { highlightTerms, queryTerms } from "./matching.js";
import { inlineMarkdown, previewText } from "./prose.js";
import { agentName, failedCommandBox, pullRequestLink, stateBadge, titleOf } from "./sessions.js";

/** Shows a path's last two segments, or as many as distinguish it from the other paths. */
function fileName(path, _, paths) {
  const segments = path.split("/");
  const tail = (length) => segments.slice(-length).join("/");
  const isAmbiguous = (name) => paths.some((other) => other !== path && other.endsWith(`/${name}`));
  let length = 2;
  while (length < segments.length && isAmbiguous(tail(length))) length++;
  return Object.assign(make("code", tail(length)), { title: path });
}

function summaryCard(session) {
  const { state, id, commits, pullRequests, firstTask, firstBranch, branch } = session;
  if (!state) return undefined;
  const listIfAny = (items) => items.length > 0 && bulletList(items.map(inlineMarkdown));
  const sessionLink = (other) => other && link(routeTo(["session", other.id]), "a", titleOf(other));
  const continuations = data.sessions.filter((other) => other.state?.follows === id);
  return make(
    "div.card",
    definitionList(
      ["First task", firstTask && previewText(firstTask, 240)],
      ["Branch", firstBranch && `Started on ${firstBranch}, and ended on ${branch}`],
      ["Carries on", sessionLink(sessionsById.get(state.follows))],
      ["Carried on in", continuations.length > 0 && bulletList(continuations.map(sessionLink))],
      ["Left to do", listIfAny(state.next)],
      ["Failing", state.failedCommand && failedCommandBox(state.failedCommand, state.error)],
      ["Did not work", listIfAny(state.failed)],
      ["Questions", listIfAny(state.questions)],
      ["Commits", listIfAny(commits)],
      ["Pull requests", pullRequests.length > 0 && bulletList(pullRequests.map(pullRequestLink))],
      ["Files", state.files.length > 0 && make("div.files", state.files.map(fileName))],
      ["Last said", state.answer && previewText(state.answer, 300)],
      ["Hand it on", command(commandFor("handoff", "--session", id))],
    ),
  );
}

export function sessionView(id, options) {
  const session = sessionsById.get(id);
  if (!session) return undefined;
  const { host, branch, start, end, prompts, failures, firstTask } = session;
  return [
    firstTask && make("div.facts", "Latest task"),
    highlightTerms(make("h1", titleOf(session)), queryTerms(options.q)),
    metadata(
      stateBadge(session),
      agentName(host),
      branch,
      formatDate(start, "both"),
      formatDuration(Date.parse(end) - Date.parse(start)),
      count(prompts, "prompt"),
      failures > 0 && count(failures, "failed step"),
    ),
    summaryCard(session),
    renderConversation(session, options),
  ];
}
