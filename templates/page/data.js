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
  return session.steps ??= element &&
    JSON.parse(element.textContent).map((step, index) => ({ ...step, position: index + 1 }));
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

/** Quotes a word for the usual shell of the system that wrote the page. */
function quoteWord(word) {
  if (data.platform === "windows") {
    return /^[\p{L}\p{N}_./:=-]+$/u.test(word) ? word : `'${word.replace(/['‘’‚‛]/g, "$&$&")}'`;
  }
  return /^[\p{L}\p{N}_./:@=,-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

const commandLine = (words) => ["carryover", ...words].map(quoteWord).join(" ");

/** Builds a carryover command for this project, which works in any folder. */
export const commandFor = (...words) => commandLine([...words, "--project", data.project.id]);

/** Builds the command that writes this project's page as seen from one of its checkouts. */
export function viewCommand(checkout) {
  return commandLine(["view", "--project", checkout?.folder ?? data.project.id]);
}
