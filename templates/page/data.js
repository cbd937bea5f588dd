// What `view` put in the page, and the address of each thing in it.
const blocks = () => document.querySelectorAll('script[type="application/json"]');
let conversationBlocks;

export const data = JSON.parse(blocks()[0].textContent);
export const sessionsById = new Map(data.sessions?.map((session) => [session.id, session]));
export const recordsById = new Map(data.records?.map((record) => [record.id, record]));

/** A session's steps, or undefined if the page had no room for them. Ask once it has loaded. */
export function stepsOf(session) {
  conversationBlocks ??= [...blocks()].slice(1);
  const block = conversationBlocks[session.conversation];
  return session.steps ??= block && JSON.parse(block.textContent);
}

/** `#/session/ID?at=3`, from `["session", ID]` and `{ at: 3 }`. */
export function address(parts, options = {}) {
  const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value));
  return `#/${parts.map(encodeURIComponent).join("/")}${String(query) && `?${query}`}`;
}

/** The address of a session or a record, if the page holds it. */
export function addressOf(id) {
  if (sessionsById.has(id)) return address(["session", id]);
  return recordsById.has(id) ? address(["record", id]) : undefined;
}

/** A command line for this project. */
export function commandFor(...words) {
  const quoted = (word) =>
    /^[\p{L}\p{N}_./:@=,-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
  return ["carryover", ...words, "--project", data.project.id].map(quoted).join(" ");
}
