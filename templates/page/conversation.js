// The view of one session: a summary of its outcome, and its conversation.
import { commandFor, data, routeTo, sessionsById, stepsOf } from "./data.js";
import {
  badge,
  bulletList,
  button,
  command,
  count,
  formatDate,
  heightLimited,
} from "./elements.js";
import {
  collapsible,
  definitionList,
  formatDuration,
  link,
  make,
  metadata,
  moveFocus,
  mutedText,
} from "./elements.js";
import { highlightTerms, inlineMarkdown, markdown, previewText, queryTerms } from "./prose.js";
import { agentName, failedCommandBox, pullRequestLink, stateBadge, titleOf } from "./sessions.js";

const VIA_LABELS = {
  command: "as a command",
  queued: "while the agent worked",
  refusal: "refusing a step",
  answer: "answering a question",
  shell: "in the shell",
};
const COLLAPSED_STEP_LABELS = {
  plan: "Plan",
  delegation: "Delegated",
  summary: "Summary at compaction",
  note: "Handoff note",
};

const isToolCall = ({ type }) => type === "tool" || type === "todos";
const hasFailed = ({ outcome }) => outcome === "failed";
const isLong = (text, lines) => text.length > 100 * lines || text.split("\n").length > lines;

/** Groups consecutive tool calls into one block. Every other step is a block by itself. */
function groupIntoBlocks(steps) {
  const blocks = [];
  for (const [index, step] of steps.entries()) {
    step.position = index + 1;
    if (index > 0 && isToolCall(step) && isToolCall(steps[index - 1])) blocks.at(-1).push(step);
    else blocks.push([step]);
  }
  return blocks;
}

function summariseCalls(steps) {
  const runs = steps.filter(({ does }) => does === "run");
  const edits = steps.filter(({ does }) => does === "edit");
  const files = [...new Set(edits.map(({ text }) => text.split("/").at(-1) || "a file"))];
  const others = steps.filter(({ does }) => !does);
  const tools = [...new Set(others.map(({ tool }) => tool ?? "todo list"))];
  const firstThree = (names) => names.slice(0, 3).join(", ") + (names.length > 3 ? ", …" : "");
  return [
    runs.length > 0 && `ran ${count(runs.length, "command")}`,
    files.length > 0 && `edited ${firstThree(files)}`,
    others.length > 0 && `${count(others.length, "call")} (${firstThree(tools)})`,
  ].filter(Boolean).join(" · ");
}

function callRow(step) {
  const { tool = "Todo list", does, text, outcome, error } = step;
  return make(
    hasFailed(step) ? "div.call.failed" : "div.call",
    make("span.tool", does === "run" ? "$" : tool),
    make("div", make("code", text), error && make("samp", error)),
    outcome && outcome !== "ok" && badge(outcome, hasFailed(step) ? "fail" : "plain"),
  );
}

function callsBlock(steps, { target, show }) {
  const failed = steps.filter(hasFailed);
  const lastError = failed.findLast(({ error }) => error)?.error;
  const summary = [
    make("span", summariseCalls(steps)),
    failed.length > 0 && badge(`${failed.length} failed`, "fail"),
    lastError && make("samp", previewText(lastError, 160)),
  ];
  return collapsible(
    failed.length > 0 ? "details.work.failed" : "details.work",
    summary,
    () => steps.map((step) => show(step, callRow(step))),
    steps.includes(target),
  );
}

function messageBlock(step, previousMessage, { session, target }) {
  const { type, text, at, via, position } = step;
  const isPerson = type === "user";
  const isNewDay = !previousMessage || formatDate(previousMessage.at) !== formatDate(at);
  const time = formatDate(at, isNewDay ? "both" : "clock");
  const heading = (isPerson || previousMessage?.type !== "agent") && metadata(
    isPerson ? make("strong", "You") : agentName(session.host),
    VIA_LABELS[via],
    link(routeTo(["session", session.id], { at: position }), "a", time),
  );
  const isShortened = step !== target && isLong(text, isPerson ? 16 : 60);
  const body = isShortened ? heightLimited(markdown(text)) : markdown(text);
  return make(isPerson ? "div.said.person" : "div.said", heading, body);
}

function eventBlock(step, { session, target }) {
  const { type, text } = step;
  if (type in COLLAPSED_STEP_LABELS) {
    const summary = [
      make("strong", COLLAPSED_STEP_LABELS[type]),
      " ",
      previewText(text.split("\n")[0], 100),
    ];
    return collapsible("details.paper", summary, () => markdown(text), step === target);
  }
  if (type === "gap") {
    const notice = mutedText(`Left out for size: ${count(session.cut, "step")}. This shows them:`);
    return make("div.notice", notice, command(commandFor("get", session.id)));
  }
  if (type === "pull-request") {
    return make("div.event", badge("pull request", "ok"), pullRequestLink(text));
  }
  return make("div.event", badge(type, type === "commit" ? "ok" : "plain"), make("span", text));
}

function renderBlocks(blocks, scene) {
  let previousMessage;
  return blocks.map((block) => {
    const [step] = block;
    if (isToolCall(step)) return callsBlock(block, scene);
    if (step.type !== "user" && step.type !== "agent") {
      return scene.show(step, eventBlock(step, scene));
    }
    const element = messageBlock(step, previousMessage, scene);
    previousMessage = step;
    return step.element = scene.show(step, element);
  });
}

function goTo(element) {
  element.scrollIntoView();
  moveFocus(element.querySelector("summary") ?? element);
}

/** Opens the failed steps one after another. */
function failureFinder(conversation) {
  const failed = [...conversation.querySelectorAll("details.failed")];
  let next = 0;
  return failed.length > 0 && button("Next failure", () => {
    const block = failed[next++ % failed.length];
    block.open = true;
    goTo(block);
  });
}

function outline(steps, conversation) {
  const prompts = steps.filter(({ type }) => type === "user")
    .map(({ text, element }) => make("li", button(previewText(text, 70), () => goTo(element))));
  const toEnd = button("To the end", () => goTo(conversation.lastChild));
  const list = make(
    "nav.outline",
    make("div.jumps", failureFinder(conversation), toEnd),
    make("ol", prompts),
  );
  list.setAttribute("aria-label", "Places in the conversation");
  return list;
}

function summaryCard(session) {
  const { state, id, commits, pullRequests } = session;
  if (!state) return undefined;
  const listIfAny = (items) => items.length > 0 && bulletList(items.map(inlineMarkdown));
  const sessionLink = (other) => other && link(routeTo(["session", other.id]), "a", titleOf(other));
  const continuations = data.sessions.filter((other) => other.state?.follows === id);
  const isOtherTask = state.task &&
    previewText(state.task, 60) !== previewText(titleOf(session), 60);
  return make(
    "div.card",
    definitionList(
      ["Last task", isOtherTask && previewText(state.task, 240)],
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

function fileName(path) {
  return Object.assign(make("code", path.split("/").slice(-2).join("/")), { title: path });
}

function renderConversation(session, { at, message, q }) {
  const steps = stepsOf(session);
  if (!steps) {
    const notice = mutedText("Left out for size: this conversation. This shows it:");
    return make("div.notice", notice, command(commandFor("get", session.id)));
  }
  if (steps.length === 0) return mutedText("Nothing was said in this session.");
  const target = steps[Number(at) - 1] ?? steps.find(({ number }) => number === Number(message));
  const show = (step, element) => {
    element.classList.toggle("sought", step === target);
    return highlightTerms(element, queryTerms(q));
  };
  const blocks = renderBlocks(groupIntoBlocks(steps), { session, target, show });
  const conversation = make("div.conversation", blocks);
  return make("div.beside", outline(steps, conversation), conversation);
}

export function sessionView(id, options) {
  const session = sessionsById.get(id);
  if (!session) return undefined;
  const { host, branch, start, end, prompts, failures } = session;
  return [
    make("h1", titleOf(session)),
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
