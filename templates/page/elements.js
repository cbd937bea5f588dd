// The elements that all views share. Stored text is only ever inserted as a text node.

/**
 * Creates an element, as in `make("p.quiet", "text", child)`. Arrays of children are flattened, and
 * falsy children are skipped.
 */
export function make(selector, ...children) {
  const [name, ...classes] = selector.split(".");
  const element = document.createElement(name);
  if (classes.length > 0) element.className = classes.join(" ");
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

export function link(href, selector, ...children) {
  return Object.assign(make(selector, children), { href });
}

export function button(label, onClick) {
  const element = make("button", label);
  element.addEventListener("click", () => onClick(element));
  return element;
}

export function moveFocus(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/** Scrolls an element into view. If it is too tall for that, its first `detail` is shown. */
export function scrollToMatch(element, detail) {
  const fits = element.offsetHeight < innerHeight * 0.7;
  const centred = fits ? element : element.querySelector(detail);
  if (centred) centred.scrollIntoView({ block: "center" });
  else element.scrollIntoView();
}

/** Has a screen reader speak the text. */
export function announce(text) {
  document.getElementById("status").textContent = text;
}

export const count = (amount, noun) =>
  `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
export const badge = (text, tone = "plain") => make(`span.badge.${tone}`, text);
export const mutedText = (...children) => make("p.quiet", children);
export const bulletList = (items) => make("ul.bullets", items.map((item) => make("li", item)));

/** A line of small text, with a dot between the items. */
export function metadata(...items) {
  return make("div.facts", items.flat().filter(Boolean).map((item) => make("span", item)));
}

const DATE_FORMATS = {
  day: new Intl.DateTimeFormat(undefined, { dateStyle: "medium" }),
  clock: new Intl.DateTimeFormat(undefined, { timeStyle: "short" }),
  both: new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" }),
};
export const formatDate = (time, format = "day") => DATE_FORMATS[format].format(new Date(time));

export function formatDuration(milliseconds) {
  const minutes = Math.max(1, Math.round(milliseconds / 60_000));
  if (minutes < 90) return `${minutes} min`;
  return minutes < 36 * 60 ? `${Math.round(minutes / 60)} h` : `${Math.round(minutes / 1440)} days`;
}

/** Shows a time of the last 14 days as an age, such as "3 h ago", and any other time as a date. */
export function relativeTime(time) {
  const age = Date.now() - new Date(time);
  const text = age >= 0 && age < 14 * 86_400_000 ? `${formatDuration(age)} ago` : formatDate(time);
  return Object.assign(make("time", text), { title: formatDate(time, "both") });
}

/** A command line with a Copy button. */
export function command(line) {
  const code = make("code", line);
  const copyButton = button("Copy", async () => {
    // Select the text too, so that the user can copy it if the browser denies clipboard access.
    getSelection().selectAllChildren(code);
    const isCopied = await navigator.clipboard?.writeText(line).then(() => true, () => false);
    copyButton.textContent = isCopied ? "Copied" : "Selected";
    announce(copyButton.textContent);
    setTimeout(() => copyButton.textContent = "Copy", 2000);
  });
  copyButton.setAttribute("aria-label", `Copy ${line}`);
  return make("div.command", code, copyButton);
}

/** For each control that shows more content: how to use it, and how often it has been used. */
const expanders = new WeakMap();

/** Opens a `details` element or acts like a Show button, at once and without moving the focus. */
export function expand(control) {
  const expander = expanders.get(control);
  if (!expander) return;
  expander.times++;
  expander.showMore();
}

export function timesExpanded(control) {
  return control.matches("details") ? Number(control.open) : expanders.get(control).times;
}

/** A `details` element. Its content is rendered when the element is first opened. */
export function collapsible(selector, summary, content) {
  const details = make(selector, make("summary", summary));
  const fill = () => details.children.length === 1 && details.append(make("div", content()));
  details.addEventListener("toggle", fill);
  const showMore = () => {
    details.open = true;
    fill();
  };
  expanders.set(details, { times: 0, showMore });
  return details;
}

/** Shows only the top of the content, with a button that shows the rest. */
export function heightLimited(content) {
  const box = make("div.clamped", content);
  const moreButton = button("Show all", () => {
    expand(moreButton);
    moveFocus(box);
  });
  moreButton.className = "unclamp";
  const showMore = () => {
    box.classList.remove("clamped");
    moreButton.hidden = true;
  };
  expanders.set(moreButton, { times: 0, showMore });
  box.addEventListener(
    "focusin",
    ({ target }) => target.matches(":focus-visible") && !moreButton.hidden && expand(moreButton),
  );
  return [box, moreButton];
}

/** A list that renders `size` rows at a time, with a button that shows more. */
export function pagedList(items, renderRow, size = 50) {
  const list = make("ul.rows");
  const showMore = () => {
    const from = list.children.length;
    list.append(...items.slice(from, from + size).map((item) => make("li", renderRow(item))));
    const remaining = items.length - list.children.length;
    moreButton.hidden = remaining === 0;
    moreButton.textContent = `Show more (${remaining.toLocaleString("en")})`;
  };
  const moreButton = button("", () => {
    const from = list.children.length;
    expand(moreButton);
    moveFocus(list.children[from].querySelector("a, button") ?? list.children[from]);
  });
  moreButton.className = "more";
  expanders.set(moreButton, { times: 0, showMore });
  showMore();
  return items.length > 0 && [list, moreButton];
}

/** Links that each select a filter. Each choice is `[text, amount, href, isChosen]`. */
export function filterLinks(label, choices) {
  const list = make(
    "nav.chips",
    choices.map(([text, amount, href, isChosen]) => {
      const chip = link(href, "a", text, " ", make("small", amount.toLocaleString("en")));
      if (isChosen) chip.setAttribute("aria-current", "true");
      return chip;
    }),
  );
  list.setAttribute("aria-label", label);
  return list;
}

/** A titled section. `headingLink` is shown to the right of the title. */
export function section(title, headingLink, ...children) {
  return make("section", make("div.heading", make("h2", title), headingLink), children);
}

/** A list of `[label, value]` pairs. A pair without a value is skipped. */
export function definitionList(...entries) {
  const filled = entries.filter(([, value]) => value);
  const items = filled.map(([label, value]) => [make("dt", label), make("dd", value)]);
  return filled.length > 0 && make("dl", items);
}
