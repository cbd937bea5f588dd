// Remembers the user's place in each entry of the browser's history: what was expanded, the scroll
// position and the focus. A view is rendered afresh on Back, Forward and reload, and its place is
// then restored. A place holds only numbers, so no stored text reaches the browser's storage.
import { expand, moveFocus, timesExpanded } from "./elements.js";

/** Browsers keep about 50 history entries for a tab. */
const MAX_PLACES = 100;
const STORAGE_KEY = `carryover places ${location.pathname}`;
/** The elements that the scroll position is measured from. */
const ANCHORS = ".rows > li, .conversation > *";

/** Runs `use(sessionStorage)`. If the browser denies storage, places last until the page unloads. */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

const places = new Map(withStorage((storage) => JSON.parse(storage.getItem(STORAGE_KEY))));

/** Returns the child indexes that lead from the view to the element. */
function pathTo(view, element) {
  if (!element || !view.contains(element)) return undefined;
  const path = [];
  for (let node = element; node !== view; node = node.parentElement) {
    path.unshift(Array.prototype.indexOf.call(node.parentElement.children, node));
  }
  return path;
}

/** Follows a path. After `view` has written a newer page, the path may lead nowhere. */
const elementAt = (view, path) => path?.reduce((node, index) => node?.children[index], view);

export function savePlace(entryKey, view, focusedElement) {
  // Measuring from a visible row keeps the place if the content above the row changes in height.
  const anchor = scrollY > 0 &&
    [...view.querySelectorAll(ANCHORS)].find((row) => row.getBoundingClientRect().bottom > 0);
  places.delete(entryKey);
  places.set(entryKey, {
    expanded: [...view.querySelectorAll("details[open], .more, .unclamp")]
      .filter((control) => timesExpanded(control) > 0)
      .map((control) => [pathTo(view, control), timesExpanded(control)]),
    focus: pathTo(view, focusedElement),
    anchor: pathTo(view, anchor),
    anchorTop: anchor && anchor.getBoundingClientRect().top,
    scroll: scrollY,
  });
  if (places.size > MAX_PLACES) places.delete(places.keys().next().value);
  withStorage((storage) => storage.setItem(STORAGE_KEY, JSON.stringify([...places])));
}

/** Restores the place in a newly rendered view. Returns false if the entry has no saved place. */
export function restorePlace(entryKey, view, { keepsFocus }) {
  const place = places.get(entryKey);
  if (!place) return false;
  for (const details of view.querySelectorAll("details[open]")) details.open = false;
  // A list's rows come before its button, but a control in a row exists only once the row is shown.
  for (const [path, times] of place.expanded.toSorted(([a], [b]) => a.length - b.length)) {
    for (let done = 0; done < times; done++) expand(elementAt(view, path));
  }
  if (!keepsFocus) moveFocus(elementAt(view, place.focus) ?? view.querySelector("h1"));
  const anchor = elementAt(view, place.anchor);
  if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - place.anchorTop);
  else scrollTo(0, place.scroll);
  return true;
}
