// The search view, which covers the page's conversations, records and lessons.
import { commandFor, data, routeTo, stepsOf } from "./data.js";
import { announce, command, count, link, make, metadata, mutedText } from "./elements.js";
import { pagedList, relativeTime, section } from "./elements.js";
import { lessonRow, recordRow } from "./memory.js";
import { bestMatchingSteps, countTermsIn, excerptOf, hasAllTerms } from "./matching.js";
import { highlightTerms, queryTerms, searchKey, searchKeyOfStep } from "./matching.js";
import { textWithError } from "./matching.js";
import { plainText } from "./prose.js";
import { agentName, otherMatchingFields, searchKeyOfSession, titleOf } from "./sessions.js";

const MAX_HITS_PER_SESSION = 3;
const SPEAKERS = { user: "You", agent: "Agent", tool: "Step" };

/** A session matches if it contains every term. It ranks by the most terms in any one step. */
function matchSession(session, terms) {
  const steps = stepsOf(session) ?? [];
  const headingKey = searchKeyOfSession(session);
  const isInSession = (term) =>
    headingKey.includes(term) || steps.some((step) => searchKeyOfStep(step).includes(term));
  if (!terms.every(isInSession)) return [];
  const { hits, termCount } = bestMatchingSteps(steps, terms);
  const score = 2 * termCount + 3 * countTermsIn(headingKey, terms) + Math.log10(1 + hits.length);
  return { session, hits, score };
}

function sessionHits({ session, hits }, query, terms) {
  const routeToStep = (step) => routeTo(["session", session.id], { at: step?.position, q: query });
  const isCall = ({ type }) => Number(type === "tool");
  const shown = hits.toSorted((a, b) => isCall(a) - isCall(b)).slice(0, MAX_HITS_PER_SESSION)
    .sort((a, b) => a.position - b.position);
  const others = hits.filter((step) => !shown.includes(step));
  const hitLine = (step) => {
    const text = isCall(step) ? textWithError(step) : plainText(step.text);
    return link(
      routeToStep(step),
      "a.hit",
      make("span.tool", SPEAKERS[step.type] ?? step.type),
      highlightTerms(make("span", excerptOf(text, terms)), terms),
    );
  };
  const heading = make(
    "div",
    link(routeToStep(shown[0]), "a.name", titleOf(session)),
    otherMatchingFields(session, terms),
  );
  return make(
    "div.row",
    highlightTerms(heading, terms),
    metadata(
      agentName(session.host),
      session.branch && highlightTerms(make("span", session.branch), terms),
      relativeTime(session.end),
      others.length > 0 && link(routeToStep(others[0]), "a", `${others.length} more here`),
    ),
    shown.map(hitLine),
  );
}

function matchRecords(terms) {
  const termsInTitle = ({ title }) => countTermsIn(searchKey(title), terms);
  return data.records.filter((record) => {
    const { id, title, body, paths, tags, commands = [] } = record;
    record.searchKey ??= searchKey([id, title, body, ...paths, ...tags, ...commands].join("\n"));
    return hasAllTerms(record.searchKey, terms);
  }).sort((a, b) => b.open - a.open || termsInTitle(b) - termsInTitle(a));
}

/** Says what was searched, and what was left out of the page because of its size. */
function coverageNotice(query) {
  const included = data.sessions.filter(({ conversation }) => conversation !== undefined);
  const missing = data.sessions.length + data.unlisted - included.length;
  const shortened = included.filter(({ cut }) => cut > 0).length;
  const clipped = data.records.filter(({ cut }) => cut).length;
  const omissions = [
    missing > 0 && count(missing, "older conversation"),
    shortened > 0 && `the middle of ${count(shortened, "long conversation")}`,
    clipped > 0 && `the end of ${count(clipped, "record")}`,
  ].filter(Boolean);
  const searched = `Searched ${count(included.length, "conversation")} and ${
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
    return [make("h1", "Search"), mutedText("Type words, or a phrase in quotes.")];
  }
  const records = matchRecords(terms);
  const lessons = data.lessons
    .filter(({ text }) => hasAllTerms(searchKey(text), terms));
  const sessions = data.sessions.flatMap((session) => matchSession(session, terms))
    .sort((a, b) => b.score - a.score);
  const total = records.length + lessons.length + sessions.length;
  const resultSection = (noun, items, renderRow, size) =>
    items.length > 0 &&
    section(count(items.length, noun), undefined, pagedList(items, renderRow, size));
  const recordHit = (record) => {
    const href = routeTo(["record", record.id], { q: query });
    return highlightTerms(recordRow(record, excerptOf(plainText(record.body), terms), href), terms);
  };
  const quoted = /["“”„«»]/.test(query) ? query : `“${query}”`;
  announce(count(total, "result"));
  return [
    make("h1", total > 0 ? `Results for ${quoted}` : `Nothing contains all of ${quoted}`),
    coverageNotice(query),
    resultSection("record", records, recordHit, sessions.length > 0 ? 5 : 50),
    resultSection("lesson", lessons, (lesson) => highlightTerms(lessonRow(lesson), terms), 3),
    resultSection("session", sessions, (match) => sessionHits(match, query, terms), 20),
  ];
}
