// One session: how it stands, and what was said and done in it.
import { address, commandFor, data, sessionsById, stepsOf } from "./data.js";
import { badge, bullets, button, clamped, command, count, dateText } from "./elements.js";
import { duration, facts, fold, link, make, moveFocus, pairs, quiet } from "./elements.js";
import { gist, inline, markWords, prose, wordsOf } from "./prose.js";
import { agentName, failure, pullRequestLink, stateBadge, titleOf } from "./sessions.js";

const VIA = {
  command: "as a command",
  queued: "while the agent worked",
  refusal: "refusing a step",
  answer: "answering a question",
  shell: "in the shell",
};
const FOLDED = {
  plan: "Plan",
  delegation: "Delegated",
  summary: "Summary at compaction",
  note: "Handoff note",
};

const isWork = ({ type }) => type === "tool" || type === "todos";
const hasFailed = ({ outcome }) => outcome === "failed";
const isLong = (text, lines) => text.length > 100 * lines || text.split("\n").length > lines;

/** Each run of calls becomes one block; anything else is a block by itself. */
function blocksOf(steps) {
  const blocks = [];
  for (const [index, step] of steps.entries()) {
    step.place = index + 1;
    if (index > 0 && isWork(step) && isWork(steps[index - 1])) blocks.at(-1).push(step);
    else blocks.push([step]);
  }
  return blocks;
}

function workSummary(steps) {
  const runs = steps.filter(({ does }) => does === "run");
  const edits = steps.filter(({ does }) => does === "edit");
  const files = [...new Set(edits.map(({ text }) => text.split("/").at(-1) || "a file"))];
  const others = steps.filter(({ does }) => !does);
  const tools = [...new Set(others.map(({ tool }) => tool ?? "todo list"))];
  const few = (names) => names.slice(0, 3).join(", ") + (names.length > 3 ? ", …" : "");
  return [
    runs.length > 0 && `ran ${count(runs.length, "command")}`,
    files.length > 0 && `edited ${few(files)}`,
    others.length > 0 && `${count(others.length, "call")} (${few(tools)})`,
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

function workBlock(steps, { sought, show }) {
  const failed = steps.filter(hasFailed);
  const why = failed.findLast(({ error }) => error)?.error;
  const summary = [
    make("span", workSummary(steps)),
    failed.length > 0 && badge(`${failed.length} failed`, "fail"),
    why && make("samp", gist(why, 160)),
  ];
  return fold(
    failed.length > 0 ? "details.work.failed" : "details.work",
    summary,
    () => steps.map((step) => show(step, callRow(step))),
    steps.includes(sought),
  );
}

function message(step, before, { session, sought }) {
  const { type, text, at, via, place } = step;
  const isPerson = type === "user";
  const isNewDay = !before || dateText(before.at) !== dateText(at);
  const stamp = dateText(at, isNewDay ? "both" : "clock");
  const heading = (isPerson || before?.type !== "agent") && facts(
    isPerson ? make("strong", "You") : agentName(session.host),
    VIA[via],
    link(address(["session", session.id], { at: place }), "a", stamp),
  );
  const isCut = step !== sought && isLong(text, isPerson ? 16 : 60);
  const body = isCut ? clamped(prose(text)) : prose(text);
  return make(isPerson ? "div.said.person" : "div.said", heading, body);
}

function aside(step, { session, sought }) {
  const { type, text } = step;
  if (type in FOLDED) {
    const summary = [make("strong", FOLDED[type]), " ", gist(text.split("\n")[0], 100)];
    return fold("details.paper", summary, () => prose(text), step === sought);
  }
  if (type === "gap") {
    const notice = quiet(`Left out for size: ${count(session.cut, "step")}. This shows them:`);
    return make("div.notice", notice, command(commandFor("get", session.id)));
  }
  if (type === "pull-request") {
    return make("div.event", badge("pull request", "ok"), pullRequestLink(text));
  }
  return make("div.event", badge(type, type === "commit" ? "ok" : "plain"), make("span", text));
}

function drawBlocks(blocks, scene) {
  let spoken;
  return blocks.map((block) => {
    const [step] = block;
    if (isWork(step)) return workBlock(block, scene);
    if (step.type !== "user" && step.type !== "agent") return scene.show(step, aside(step, scene));
    const element = message(step, spoken, scene);
    spoken = step;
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
    .map(({ text, element }) => make("li", button(gist(text, 70), () => goTo(element))));
  const toEnd = button("To the end", () => goTo(conversation.lastChild));
  const list = make(
    "nav.outline",
    make("div.jumps", failureFinder(conversation), toEnd),
    make("ol", prompts),
  );
  list.setAttribute("aria-label", "Places in the conversation");
  return list;
}

function standing(session) {
  const { state, id, commits, pullRequests } = session;
  if (!state) return undefined;
  const listed = (items) => items.length > 0 && bullets(items.map(inline));
  const toSession = (other) => other && link(address(["session", other.id]), "a", titleOf(other));
  const later = data.sessions.filter((other) => other.state?.follows === id);
  const isOtherTask = state.task && gist(state.task, 60) !== gist(titleOf(session), 60);
  return make(
    "div.card",
    pairs(
      ["Last task", isOtherTask && gist(state.task, 240)],
      ["Carries on", toSession(sessionsById.get(state.follows))],
      ["Carried on in", later.length > 0 && bullets(later.map(toSession))],
      ["Left to do", listed(state.next)],
      ["Failing", state.failedCommand && failure(state.failedCommand, state.error)],
      ["Did not work", listed(state.failed)],
      ["Questions", listed(state.questions)],
      ["Commits", listed(commits)],
      ["Pull requests", pullRequests.length > 0 && bullets(pullRequests.map(pullRequestLink))],
      ["Files", state.files.length > 0 && make("div.files", state.files.map(fileName))],
      ["Last said", state.answer && gist(state.answer, 300)],
      ["Hand it on", command(commandFor("handoff", "--session", id))],
    ),
  );
}

function fileName(path) {
  return Object.assign(make("code", path.split("/").slice(-2).join("/")), { title: path });
}

function conversationOf(session, { at, message, q }) {
  const steps = stepsOf(session);
  if (!steps) {
    const notice = quiet("Left out for size: this conversation. This shows it:");
    return make("div.notice", notice, command(commandFor("get", session.id)));
  }
  if (steps.length === 0) return quiet("Nothing was said in this session.");
  const sought = steps[Number(at) - 1] ?? steps.find(({ number }) => number === Number(message));
  const show = (step, element) => {
    element.classList.toggle("sought", step === sought);
    return markWords(element, wordsOf(q));
  };
  const blocks = drawBlocks(blocksOf(steps), { session, sought, show });
  const conversation = make("div.conversation", blocks);
  return make("div.beside", outline(steps, conversation), conversation);
}

export function sessionView(id, options) {
  const session = sessionsById.get(id);
  if (!session) return undefined;
  const { host, branch, start, end, prompts, failures } = session;
  return [
    make("h1", titleOf(session)),
    facts(
      stateBadge(session),
      agentName(host),
      branch,
      dateText(start, "both"),
      duration(Date.parse(end) - Date.parse(start)),
      count(prompts, "prompt"),
      failures > 0 && count(failures, "failed step"),
    ),
    standing(session),
    conversationOf(session, options),
  ];
}
