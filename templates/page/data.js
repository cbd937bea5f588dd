// The data that `view` embedded in the page, and the routes (URL fragments) of its items.
const jsonElements = () => document.querySelectorAll('script[type="application/json"]');
let conversationElements;

export const data = JSON.parse(jsonElements()[0].textContent);
export const sessionsById = new Map(data.sessions?.map((session) => [session.id, session]));
export const recordsById = new Map(data.records?.map((record) => [record.id, record]));

/**
 * Returns a session's steps, or undefined if the page had no room for its conversation. Call this
 * only after the document has loaded.
 */
export function stepsOf(session) {
  conversationElements ??= [...jsonElements()].slice(1);
  const element = conversationElements[session.conversation];
  return session.steps ??= element && JSON.parse(element.textContent);
}

/** Builds a route. For example, `["session", ID]` and `{ at: 3 }` give `#/session/ID?at=3`. */
export function routeTo(parts, options = {}) {
  const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value));
  return `#/${parts.map(encodeURIComponent).join("/")}${String(query) && `?${query}`}`;
}

/** Returns the route of the session or record with this id, if the page contains it. */
export function routeForId(id) {
  if (sessionsById.has(id)) return routeTo(["session", id]);
  return recordsById.has(id) ? routeTo(["record", id]) : undefined;
}

/** Builds a carryover command for this project, which works in any folder. */
export function commandFor(...words) {
  const quoted = (word) =>
    /^[\p{L}\p{N}_./:@=,-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
  return ["carryover", ...words, "--project", data.project.id].map(quoted).join(" ");
}
