// The frame around the views: routing, browser history, the search box and keyboard shortcuts.
import { sessionView } from "./conversation.js";
import { commandFor, data, routeTo } from "./data.js";
import { formatDate, link, make, moveFocus, mutedText } from "./elements.js";
import { homeView, projectsView } from "./home.js";
import { briefView, learnedView, recordView, reviewRows, reviewView } from "./memory.js";
import { recapView } from "./recap.js";
import { searchView } from "./search.js";
import { sessionsView } from "./sessions.js";

const VIEWS = new Map(Object.entries(
  data.projects ? { "": projectsView, search: projectsView } : {
    "": homeView,
    brief: briefView,
    recap: recapView,
    sessions: sessionsView,
    session: sessionView,
    learned: learnedView,
    record: recordView,
    review: reviewView,
    search: searchView,
  },
));
const TABS = {
  "": "Overview",
  brief: "Brief",
  recap: "Recap",
  sessions: "Sessions",
  learned: "Learned",
  review: "Review",
};
const PARENT_TABS = { session: "sessions", record: "learned" };
const VIEWS_NEEDING_CONVERSATIONS = ["session", "search"];
const VISITS_KEPT = 20;

const [main, searchBox, tabs] = ["main", "search", "tabs"].map((id) => document.getElementById(id));
const pageName = data.project?.name ?? "All projects";
/** Views as they were left, with their folds and their place, by the key of their history entry. */
const visits = new Map();
let visit;

function currentRoute() {
  const [, name = "", id = "", query] = /^#\/([^/?]*)\/?([^?]*)\??(.*)/.exec(location.hash) ?? [];
  // Unlike `decodeURIComponent`, `URLSearchParams` does not throw on a mistyped URL.
  const decoded = new URLSearchParams(`id=${id}`).get("id");
  return { name, id: decoded, options: Object.fromEntries(new URLSearchParams(query)) };
}

const loadingView = () => make("h1.quiet", "Loading…");

function missingView() {
  return [
    make("h1", "This page does not hold that"),
    mutedText("It may be newer than the page, or have been purged or left out for size."),
  ];
}

function renderRoute({ isTyping = false } = {}) {
  const { name, id, options } = currentRoute();
  if (visit) visit.scroll = scrollY;
  const key = isTyping || !history.state ? Math.random() : history.state;
  if (isTyping && visit.name === "search") visits.delete(history.state);
  history.replaceState(key, "");
  const isWaiting = document.readyState === "loading" && VIEWS_NEEDING_CONVERSATIONS.includes(name);
  const renderView = isWaiting ? loadingView : VIEWS.get(name);
  visit = visits.get(key) ??
    { name, isWaiting, view: make("div", renderView?.(id, options) ?? missingView()) };
  if (!isWaiting) visits.set(key, visit);
  if (visits.size > VISITS_KEPT) visits.delete(visits.keys().next().value);
  const { view, scroll, focus } = visit;
  main.replaceChildren(view);

  const heading = view.querySelector("h1");
  document.title = [name && heading.textContent, pageName, "carryover"].filter(Boolean).join(" · ");
  for (const tab of tabs.children) {
    const isCurrent = tab.hash === routeTo([PARENT_TABS[name] ?? name]);
    tab.setAttribute("aria-current", isCurrent ? "page" : "false");
  }
  const target = view.querySelector(".sought");
  if (!isTyping) {
    searchBox.value = options.q ?? "";
    moveFocus(focus ?? target ?? heading);
  }
  scrollTo(0, scroll ?? 0);
  if (scroll === undefined && target) {
    target.scrollIntoView();
    target.querySelector("mark")?.scrollIntoView({ block: "center" });
  }
}

/** Shows the results for the search box. All keystrokes of a search share one history entry. */
function runSearch() {
  const route = routeTo(["search"], { q: searchBox.value.trim() });
  if (route === location.hash) return;
  if (visit.name === "search") history.replaceState(history.state, "", route);
  else history.pushState(null, "", route);
  renderRoute({ isTyping: true });
}

function renderFrame() {
  document.getElementById("name").append(
    data.hasOverview
      ? link("../overview.html", "a.quiet", "All projects")
      : make("span.quiet", "carryover"),
    make("span.quiet", " / "),
    link(routeTo([]), "a", pageName),
  );
  const refreshCommand = data.projects ? "carryover view --all-projects" : commandFor("view");
  document.getElementById("footer").append(
    `As of ${formatDate(data.now, "both")}. `,
    make("code", refreshCommand),
    " writes it again. It holds your conversations, so share it as you would share those.",
  );
  for (const [name, label] of data.projects ? [] : Object.entries(TABS)) {
    const reviewCount = name === "review" && reviewRows().length;
    tabs.append(
      link(routeTo([name]), "a", label, reviewCount > 0 && make("small", String(reviewCount))),
    );
  }
}

let searchTimer;
searchBox.addEventListener("input", () => {
  clearTimeout(searchTimer);
  searchTimer = setTimeout(runSearch, 120);
});
searchBox.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  clearTimeout(searchTimer);
  runSearch();
  main.querySelector("section a")?.focus();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === searchBox || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  searchBox.select();
});
main.addEventListener("focusin", ({ target }) => visit.focus = target);
addEventListener("popstate", () => {
  clearTimeout(searchTimer);
  renderRoute();
});
addEventListener("DOMContentLoaded", () => {
  if (visit.isWaiting) renderRoute({ isTyping: document.activeElement === searchBox });
});
history.scrollRestoration = "manual";
renderFrame();
renderRoute();
