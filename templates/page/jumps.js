// The buttons that move through a conversation: to each prompt, failure and match, and to its end.
import { announce, button, expand, make, moveFocus, scrollToMatch } from "./elements.js";
import { previewText } from "./prose.js";

function jumpTo(element) {
  element.scrollIntoView();
  moveFocus(element.querySelector("summary") ?? element);
}

/** Makes the whole of a step visible, by opening its block or lifting its message's height limit. */
export function expandStep(step, { blockOf }) {
  const block = blockOf.get(step);
  expand(block.querySelector(".unclamp") ?? block);
}

/** Returns the element that shows a step: its own if that is visible, or else its closed block. */
function visibleElementOf(step, { blockOf, elementOf }) {
  const block = blockOf.get(step);
  return block.open === false ? block : elementOf.get(step);
}

/** Says whether an element is "above", "on" or "below" the part of the screen under the header. */
function screenPosition(element) {
  const { top, bottom } = element.getBoundingClientRect();
  const headerBottom = Math.max(0, document.querySelector("header").getBoundingClientRect().bottom);
  return bottom <= headerBottom ? "above" : top >= innerHeight ? "below" : "on";
}

/**
 * Returns the candidate that follows the reader's place. The place is the outlined step while that
 * step is on screen, and otherwise the top of the screen. After the last candidate comes the first.
 */
function nextCandidate(candidates, scene) {
  const positionOf = (step) => screenPosition(visibleElementOf(step, scene));
  const isAhead = scene.target && positionOf(scene.target) === "on"
    ? (step) => step.position > scene.target.position
    : (step) => positionOf(step) !== "above";
  return candidates.find(isAhead) ?? candidates[0];
}

/** A button that shows the next of some steps. It keeps the focus, so that Enter repeats it. */
function nextButton(noun, candidates, scene, progress) {
  return candidates.length > 0 && button(`Next ${noun}`, (pressed) => {
    const step = nextCandidate(candidates, scene);
    expandStep(step, scene);
    scene.elementOf.get(scene.target)?.classList.remove("sought");
    scene.target = step;
    const element = scene.elementOf.get(step);
    element.classList.add("sought");
    progress.textContent = `${noun} ${candidates.indexOf(step) + 1} of ${candidates.length}`;
    announce(progress.textContent);
    scrollToMatch(element, noun === "failure" ? "samp" : "mark");
    // Safari does not focus a button that is clicked.
    moveFocus(pressed);
  });
}

/** `failures` and `matches` are the steps that the two Next buttons visit. */
export function outline(steps, { failures, matches }, scene) {
  const jumpButton = (label, step) => button(label, () => jumpTo(scene.blockOf.get(step)));
  const prompts = steps.filter(({ type }) => type === "user")
    .map((step) => make("li", jumpButton(previewText(step.text, 70), step)));
  const progress = make("small.quiet");
  const list = make(
    "nav.outline",
    make(
      "div.jumps",
      nextButton("failure", failures, scene, progress),
      nextButton("match", matches, scene, progress),
      jumpButton("To the end", steps.at(-1)),
      progress,
    ),
    make("ol", prompts),
  );
  list.setAttribute("aria-label", "Places in the conversation");
  return list;
}
