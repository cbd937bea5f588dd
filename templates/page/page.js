// The frame around the views: routing, browser history, the search box and keyboard shortcuts.
import { data, routeTo, viewCommand } from "./data.js";
import { formatDate, link, make, moveFocus, mutedText, scrollToMatch } from "./elements.js";
import { homeView } from "./home.js";
import { briefView, learnedView, recordView, reviewRows, reviewView } from "./memory.js";
import { restorePlace, savePlace } from "./places.js";
import { projectsView } from "./projects.js";
import { recapView } from "./recap.js";
import { searchView } from "./search.js";
import { sessionView } from "./session.js";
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

const [main, searchBox, tabs] = ["main", "search", "tabs"].map((id) => document.getElementById(id));
const pageName = data.project?.name ?? "All projects";
/** The view that is shown: its name, element, history entry, and last focused element. */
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
    make("h1", "This page does not contain that item"),
    mutedText("It may be newer than the page, or have been purged or left out for size."),
  ];
}

/** Shows a view for the first time: at its outlined item or first match, or else at its top. */
function showStart(view, { keepsFocus }) {
  const target = view.querySelector(".sought");
  if (!keepsFocus) moveFocus(target ?? view.querySelector("h1"));
  scrollTo(0, 0);
  const shown = visit.name === "record" ? view.querySelector(".card mark") : target;
  if (shown?.getBoundingClientRect().bottom > innerHeight) scrollToMatch(shown, "mark");
}

function saveCurrentPlace() {
  if (visit && !visit.isWaiting) savePlace(visit.entryKey, visit.view, visit.focus);
}

/** Renders the view that the URL names. `keepsFocus` leaves the focus in the search box. */
function renderRoute({ keepsFocus = false } = {}) {
  const { name, id, options } = currentRoute();
  // A history entry's state is a random key, under which the user's place in the view is saved.
  if (!history.state) history.replaceState(Math.random(), "");
  const isWaiting = document.readyState === "loading" && VIEWS_NEEDING_CONVERSATIONS.includes(name);
  const renderView = isWaiting ? loadingView : VIEWS.get(name);
  const view = make("div", renderView?.(id, options) ?? missingView());
  visit = { name, view, isWaiting, entryKey: history.state };
  main.replaceChildren(view);

  const heading = view.querySelector("h1");
  document.title = [name && heading.textContent, pageName, "carryover"].filter(Boolean).join(" · ");
  for (const tab of tabs.children) {
    const isCurrent = tab.hash === routeTo([PARENT_TABS[name] ?? name]);
    tab.setAttribute("aria-current", isCurrent ? "page" : "false");
  }
  if (!keepsFocus) searchBox.value = options.q ?? "";
  if (isWaiting || !restorePlace(visit.entryKey, view, { keepsFocus })) {
    showStart(view, { keepsFocus });
  }
}

/** Shows the results for the search box. All keystrokes of a search share one history entry. */
function runSearch() {
  const route = routeTo(["search"], { q: searchBox.value.trim() });
  if (route === location.hash) return;
  if (visit.name === "search") history.replaceState(null, "", route);
  else {
    saveCurrentPlace();
    history.pushState(null, "", route);
  }
  renderRoute({ keepsFocus: true });
}

function renderFrame() {
  document.getElementById("name").append(
    data.hasOverview
      ? link("../overview.html", "a.quiet", "All projects")
      : make("span.quiet", "carryover"),
    make("span.quiet", " / "),
    link(routeTo([]), "a", pageName),
  );
  const refreshCommand = data.projects
    ? "carryover view --all-projects"
    : viewCommand(data.checkouts[0]);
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
  (main.querySelector("a.row, a.name") ?? main.querySelector("section a"))?.focus();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === searchBox || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  searchBox.focus({ preventScroll: true });
  searchBox.select();
});
main.addEventListener("focusin", ({ target }) => visit.focus = target);
addEventListener("popstate", () => {
  clearTimeout(searchTimer);
  saveCurrentPlace();
  renderRoute();
});
addEventListener("pagehide", saveCurrentPlace);
addEventListener("DOMContentLoaded", () => {
  if (visit.isWaiting) renderRoute({ keepsFocus: document.activeElement === searchBox });
});
history.scrollRestoration = "manual";
renderFrame();
renderRoute();
