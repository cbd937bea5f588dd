// A session's conversation: its messages, with the tool calls between them collapsed.
import { commandFor, routeTo, stepsOf } from "./data.js";
import { badge, collapsible, command, count, formatDate } from "./elements.js";
import { heightLimited, link, make, metadata, mutedText } from "./elements.js";
import { expandStep, outline } from "./jumps.js";
import { bestMatchingSteps, highlightTerms, queryTerms } from "./matching.js";
import { markdown, previewText, shortLine } from "./prose.js";
import { agentName, pullRequestLink } from "./sessions.js";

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

/** Records the element that shows a step, and highlights the element as the route asks. */
function register(step, element, { elementOf, target, terms }) {
  elementOf.set(step, element);
  element.classList.toggle("sought", step === target);
  return highlightTerms(element, terms);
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

function callsBlock(steps, scene) {
  const failed = steps.filter(hasFailed);
  const lastError = failed.findLast(({ error }) => error)?.error;
  const summary = [
    make("span", summariseCalls(steps)),
    failed.length > 0 && badge(`${failed.length} failed`, "fail"),
    lastError && make("samp", shortLine(lastError, 160)),
  ];
  return collapsible(
    failed.length > 0 ? "details.work.failed" : "details.work",
    summary,
    () => steps.map((step) => register(step, callRow(step), scene)),
  );
}

function messageBlock(step, previousMessage, { session }) {
  const { type, text, at, via, position } = step;
  const isPerson = type === "user";
  const isNewDay = !previousMessage || formatDate(previousMessage.at) !== formatDate(at);
  const time = formatDate(at, isNewDay ? "both" : "clock");
  const heading = (isPerson || previousMessage?.type !== "agent") && metadata(
    isPerson ? make("strong", "You") : agentName(session.host),
    VIA_LABELS[via],
    link(routeTo(["session", session.id], { at: position }), "a", time),
  );
  const isShortened = isLong(text, isPerson ? 16 : 60);
  const body = isShortened ? heightLimited(markdown(text)) : markdown(text);
  return make(isPerson ? "div.said.person" : "div.said", heading, body);
}

function eventBlock(step, { session, terms }) {
  const { type, text } = step;
  if (type in COLLAPSED_STEP_LABELS) {
    const summary = [
      make("strong", COLLAPSED_STEP_LABELS[type]),
      " ",
      previewText(text.split("\n")[0], 100),
    ];
    return collapsible("details.paper", summary, () => highlightTerms(markdown(text), terms));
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

function renderBlocks(steps, scene) {
  let previousMessage;
  const renderBlock = (block) => {
    const [step] = block;
    if (isToolCall(step)) return callsBlock(block, scene);
    if (step.type !== "user" && step.type !== "agent") {
      return register(step, eventBlock(step, scene), scene);
    }
    const element = messageBlock(step, previousMessage, scene);
    previousMessage = step;
    return register(step, element, scene);
  };
  return groupIntoBlocks(steps).map((block) => {
    const element = renderBlock(block);
    for (const step of block) scene.blockOf.set(step, element);
    return element;
  });
}

/** The route's `at` or `message` chooses the step to show. With only a query, a match is shown. */
export function renderConversation(session, { at, message, q: query }) {
  const steps = stepsOf(session);
  if (!steps) {
    const notice = mutedText("Left out for size: this conversation. This shows it:");
    return make("div.notice", notice, command(commandFor("get", session.id)));
  }
  if (steps.length === 0) return mutedText("Nothing was said in this session.");
  const terms = queryTerms(query);
  const matches = bestMatchingSteps(steps, terms).hits;
  const target = steps[Number(at) - 1] ?? steps.find(({ number }) => number === Number(message)) ??
    matches[0];
  // `target` is the outlined step. A tool call is in `elementOf` only once its block was opened.
  const scene = { session, terms, target, blockOf: new Map(), elementOf: new Map() };
  const conversation = make("div.conversation", renderBlocks(steps, scene));
  if (target) expandStep(target, scene);
  const failures = steps.filter(hasFailed);
  return make("div.beside", outline(steps, { failures, matches }, scene), conversation);
}
