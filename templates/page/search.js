// The search view, which covers the page's conversations, records and lessons.
import { commandFor, data, routeTo, stepsOf } from "./data.js";
import { announce, command, count, link, make, metadata, mutedText } from "./elements.js";
import { pagedList, relativeTime, section } from "./elements.js";
import { lessonRow, recordRow } from "./memory.js";
import { highlightTerms, queryTerms } from "./prose.js";
import { agentName, titleOf } from "./sessions.js";

const MAX_HITS_PER_SESSION = 3;
const SPEAKERS = { user: "You", agent: "Agent", tool: "Step" };

const textWithError = ({ text, error }) => error ? `${text} → ${error}` : text;
const countTermsIn = (text, terms) => terms.filter((term) => text.includes(term)).length;

/** The part of a text around its first match. */
function excerptOf(text, terms) {
  const line = text.replace(/\*\*|`/g, "").replace(/\s+/g, " ");
  const places = terms.map((term) => line.toLowerCase().indexOf(term)).filter((at) => at >= 0);
  const from = places.length > 0 ? line.lastIndexOf(" ", Math.min(...places) - 60) + 1 : 0;
  const start = Math.max(from, Math.min(...places, line.length) - 90);
  const part = line.slice(start, start + 220);
  return `${start > 0 ? "…" : ""}${part}${start + 220 < line.length ? "…" : ""}`;
}

/** A session matches if it holds every word, and ranks by the most that one step holds. */
function matchSession(session, terms) {
  const steps = stepsOf(session) ?? [];
  const texts = session.searched ??= steps.map((step) => textWithError(step).toLowerCase());
  const heading = [session.title, session.state?.task, session.branch, session.id].join(" ")
    .toLowerCase();
  const holds = (term) => heading.includes(term) || texts.some((text) => text.includes(term));
  if (!terms.every(holds)) return [];
  const isMessage = ({ step }) => Number(step.type !== "tool");
  const hits = steps.map((step, at) => ({
    step,
    position: at + 1,
    held: countTermsIn(texts[at], terms),
  }))
    .filter(({ held }) => held > 0)
    .sort((a, b) => b.held - a.held || isMessage(b) - isMessage(a));
  const best = hits.filter(({ held }) => held === hits[0].held);
  const score = 2 * (hits[0]?.held ?? 0) + 3 * countTermsIn(heading, terms) +
    Math.log10(1 + best.length);
  return { session, hits: best, score };
}

function sessionHits({ session, hits }, query, terms) {
  const to = (at) => routeTo(["session", session.id], { at, q: query });
  const shown = hits.slice(0, MAX_HITS_PER_SESSION).sort((a, b) => a.position - b.position);
  const hitLine = ({ step, position }) =>
    link(
      to(position),
      "a.hit",
      make("span.tool", SPEAKERS[step.type] ?? step.type),
      highlightTerms(make("span", excerptOf(textWithError(step), terms)), terms),
    );
  return make(
    "div.row",
    highlightTerms(link(to(), "a.name", titleOf(session)), terms),
    metadata(
      agentName(session.host),
      session.branch,
      relativeTime(session.end),
      hits.length > shown.length && `${hits.length - shown.length} more here`,
    ),
    shown.map(hitLine),
  );
}

function matchRecords(terms) {
  const inTitle = ({ title }) => countTermsIn(title.toLowerCase(), terms);
  return data.records.filter((record) => {
    const { id, title, body, paths, tags } = record;
    record.searched ??= [id, title, body, ...paths, ...tags].join(" ").toLowerCase();
    return countTermsIn(record.searched, terms) === terms.length;
  }).sort((a, b) => b.open - a.open || inTitle(b) - inTitle(a));
}

/** Says what was searched, and what was left out of the page because of its size. */
function coverageNotice(query) {
  const held = data.sessions.filter(({ conversation }) => conversation !== undefined);
  const missing = data.sessions.length + data.unlisted - held.length;
  const shortened = held.filter(({ cut }) => cut > 0).length;
  const clipped = data.records.filter(({ cut }) => cut).length;
  const omissions = [
    missing > 0 && count(missing, "older conversation"),
    shortened > 0 && `the middle of ${count(shortened, "long conversation")}`,
    clipped > 0 && `the end of ${count(clipped, "record")}`,
  ].filter(Boolean);
  const searched = `Searched ${count(held.length, "conversation")} and ${
    count(data.records.length, "record")
  }.`;
  if (omissions.length === 0) return mutedText(`${searched} Nothing was left out for size.`);
  return make(
    "div.notice",
    mutedText(`${searched} Left out for size: ${omissions.join(", ")}. This searches everything:`),
    command(commandFor("search", query.replace(/^[\s-]+/, ""))),
  );
}

export function searchView(_, { q: query = "" }) {
  const terms = queryTerms(query);
  if (terms.length === 0) {
    return [make("h1", "Search"), mutedText("Type words, or a phrase in double quotes.")];
  }
  const records = matchRecords(terms);
  const lessons = data.lessons
    .filter(({ text }) => countTermsIn(text.toLowerCase(), terms) === terms.length);
  const sessions = data.sessions.flatMap((session) => matchSession(session, terms))
    .sort((a, b) => b.score - a.score);
  const total = records.length + lessons.length + sessions.length;
  const resultSection = (noun, items, renderRow, size) =>
    items.length > 0 &&
    section(count(items.length, noun), undefined, pagedList(items, renderRow, size));
  const recordHit = (record) => {
    const href = routeTo(["record", record.id], { q: query });
    return highlightTerms(recordRow(record, excerptOf(record.body, terms), href), terms);
  };
  announce(count(total, "result"));
  return [
    make("h1", total > 0 ? `Results for “${query}”` : `Nothing holds all of “${query}”`),
    coverageNotice(query),
    resultSection("record", records, recordHit, sessions.length > 0 ? 5 : 50),
    resultSection("lesson", lessons, lessonRow, 3),
    resultSection("session", sessions, (match) => sessionHits(match, query, terms), 20),
  ];
}
