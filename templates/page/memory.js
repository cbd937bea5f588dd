// What the next agent is told, what has been learned, and what needs a person.
import { address, addressOf, commandFor, data } from "./data.js";
import { recordsById, sessionsById } from "./data.js";
import {
  badge,
  bullets,
  chips,
  clamped,
  command,
  count,
  dateText,
  facts,
  link,
} from "./elements.js";
import { make, pairs, quiet, rows, section, when } from "./elements.js";
import { gist, inline, markWords, prose, wordsOf } from "./prose.js";
import { titleOf } from "./sessions.js";

const SEVERITY_TONES = { critical: "fail", high: "warn" };
const SHOWN = { ids: 5, lines: 12 };

export const openRecords = () => data.records.filter(({ open }) => open);

/** A session or a record by its title, or the bare id of one that the page does not hold. */
function linkTo(id) {
  const target = sessionsById.get(id) ?? recordsById.get(id);
  return target ? link(addressOf(id), "a", titleOf(target)) : id;
}

/** Why a record is told late or never, where review knows. */
const FLAWS = new Map(
  data.review?.flatMap(({ kind, ids }) => {
    if (kind === "stale") return [[ids[0], "stale"]];
    return kind === "duplicate" ? ids.slice(1).map((id) => [id, "near copy"]) : [];
  }),
);

function recordBadges({ id, kind, severity, status }) {
  return make(
    "span.badges",
    FLAWS.has(id) && badge(FLAWS.get(id)),
    status !== "active" && badge(status),
    severity in SEVERITY_TONES && badge(severity, SEVERITY_TONES[severity]),
    badge(kind),
  );
}

export function recordRow(record, excerpt = gist(record.body, 180), href = addressOf(record.id)) {
  const { id, title, origin, agent, updated, paths } = record;
  return link(
    href,
    "a.row",
    make("div.line", make("span.name", title), recordBadges(record)),
    excerpt !== title && make("div.excerpt", excerpt),
    facts(
      `by ${agent ?? origin}`,
      when(updated),
      record.branchLabel,
      id.startsWith("global-") && "every project",
      paths.length > 0 && gist(paths.join(" "), 80),
    ),
  );
}

/** The brief word for word, with each id in it as a link. */
function briefText() {
  const lines = data.brief.text.split("\n").map((line) => {
    const parts = line.split(/(?<=\[)([^\s,[\]]+)(?=[,\]])/)
      .map((part) => addressOf(part) ? link(addressOf(part), "a", part) : part);
    return make(line.startsWith("## ") ? "div.title" : "div", parts);
  });
  return make("div.brief", lines);
}

function briefMeter() {
  const { bytes, budget } = data.brief;
  const meter = Object.assign(make("progress"), { max: budget, value: bytes });
  meter.setAttribute("aria-label", "Share of the budget used");
  const used = `${bytes.toLocaleString("en")} of ${count(budget, "byte")}`;
  return make("div.meter", meter, facts(used, data.project.branch));
}

function leftOut() {
  const told = new Set(data.brief.ids);
  return openRecords().filter(({ id, kind }) => kind !== "scratch" && !told.has(id));
}

export function briefSummary() {
  const left = leftOut();
  const amounts = data.kinds.flatMap((kind) => {
    const amount = left.filter((record) => record.kind === kind).length;
    return amount > 0 ? count(amount, kind) : [];
  });
  const isLong = data.brief.bytes > 1200;
  return make(
    "div.card",
    briefMeter(),
    isLong ? clamped(briefText()) : briefText(),
    left.length > 0
      ? quiet("Left out: ", link(address(["brief"], { at: "left" }), "a", amounts.join(", ")))
      : quiet("No record is left out."),
  );
}

export function briefView(_, { at }) {
  const left = leftOut();
  const rest = section(
    "Left out",
    undefined,
    quiet(
      left.length === 0
        ? "No record is left out."
        : "A fact is told when it concerns the files at hand, near copies are told once, and stale " +
          "records come last. The others ranked below what fitted. An agent still finds them by search.",
    ),
    rows(left, recordRow),
  );
  rest.classList.toggle("sought", at === "left");
  return [
    make("h1", "What the next agent will be told"),
    make("div.card", briefMeter(), briefText()),
    rest,
  ];
}

/** Commands to choose between, each after what it does. */
function choices(...entries) {
  const list = pairs(...entries.map(([label, line]) => [label, command(line)]));
  list.className = "choices";
  return list;
}

export function lessonRow({ id, kind, text, sessions }) {
  const latest = sessions.find((name) => sessionsById.has(name));
  return make(
    "div.row",
    make("div.line", make("span", inline(text)), badge(kind)),
    facts(
      `seen in ${count(sessions.length, "session")}`,
      latest && make("span", "last in ", linkTo(latest)),
    ),
    make(
      "div.commands",
      command(commandFor("lessons", "--keep", id)),
      command(commandFor("lessons", "--dismiss", id)),
    ),
  );
}

export function noRecords() {
  return [
    quiet("No records yet. Agents save them as they work, and so can you:"),
    command(commandFor("remember", "Always run the tests before a commit")),
  ];
}

export function learnedView(_, { kind: chosen }) {
  const groups = [
    [undefined, openRecords()],
    ...data.kinds.map((kind) => [kind, openRecords().filter((record) => record.kind === kind)]),
    ["closed", data.records.filter(({ open }) => !open)],
  ].filter(([, records]) => records.length > 0);
  const filters = groups.map((
    [kind, records],
  ) => [kind ?? "All", records.length, address(["learned"], { kind }), kind === chosen]);
  const shown = groups.find(([kind]) => kind === chosen)?.[1] ?? [];
  return [
    make("h1", "What has been learned"),
    data.lessons.length > 0 && !chosen && section(
      "Lessons",
      undefined,
      quiet("Found by counting what recurs in sessions. Keep one to make it a record."),
      rows(data.lessons, lessonRow, 5),
    ),
    section(
      "Records",
      undefined,
      groups.length > 0 ? chips("Kinds", filters) : noRecords(),
      rows(shown, recordRow),
    ),
  ];
}

export function recordView(id, { q }) {
  const record = recordsById.get(id);
  if (!record) return undefined;
  const { title, body, cut, origin, agent, created, updated, paths, tags, supersedes } = record;
  const codes = (texts) =>
    texts.length > 0 && make("div.files", texts.map((text) => make("code", text)));
  const concerns = data.review.filter(({ ids }) => ids.includes(id));
  return [
    make("h1", title),
    facts(
      recordBadges(record),
      `by ${[origin, agent].filter(Boolean).join(" ")}`,
      when(updated),
      record.branchLabel,
    ),
    markWords(make("div.card", prose(body)), wordsOf(q)),
    cut && quiet("Left out for size: the rest of its text. The first command shows all of it."),
    pairs(
      ["Next brief", data.brief.ids.includes(id) ? "Told" : "Left out"],
      ["Paths", codes(paths)],
      [record.stop ? "Stops" : "Commands", codes(record.commands ?? [])],
      ["Tags", codes(tags)],
      ["Replaces", supersedes && linkTo(supersedes)],
      ["First saved", dateText(created, "both")],
      ["Read", command(commandFor("get", id))],
      ["Edit", command(commandFor("edit", id))],
      ["History", command(commandFor("history", id))],
      ["Archive", record.open && command(commandFor("forget", id))],
    ),
    concerns.length > 0 && section("Needs review", undefined, rows(concerns, reviewItem)),
  ];
}

function reviewRow(label, tone, subject, detail, fix) {
  return make(
    "div.row",
    make("div.line", make("div.name", subject), badge(label, tone)),
    detail && make("div.excerpt", detail),
    fix,
  );
}

function diffView(lines) {
  const tone = (line) => ({ "-": ".removed", "+": ".added" })[line[0]] ?? "";
  const diff = make("div.diff", lines.map((line) => make(`div${tone(line)}`, line)));
  return lines.length > SHOWN.lines ? clamped(diff) : diff;
}

function reviewItem({ kind, ids, detail, diff, source, fix, otherwise }) {
  const [label, first, second] = data.reviewHeadings[kind];
  const [subject, ...others] = ids;
  const rest = others.length - SHOWN.ids;
  return reviewRow(label, "warn", linkTo(subject), detail.replace(/^./, (c) => c.toUpperCase()), [
    kind === "duplicate" &&
    bullets([...others.slice(0, SHOWN.ids).map(linkTo), ...rest > 0 ? [`and ${rest} more`] : []]),
    source && quiet(`Source, ${source.at.slice(0, 10)}: “${source.text}”`),
    diff?.length > 0 && diffView(diff),
    choices([first, fix], [second, otherwise]),
  ]);
}

function healthRow({ status, message, fix }) {
  // Some things are mended by a step that is no command.
  const mend = fix?.startsWith("carryover ") ? command(fix) : fix && quiet(fix);
  return reviewRow(status === "ok" ? "Working" : "Setup", status, message, undefined, mend);
}

/** All that needs a person, each as a function that draws it. */
export function reviewRows() {
  const unreadable = ({ path, problem }) =>
    reviewRow("Unreadable", "fail", path, problem, command("carryover doctor"));
  return [
    ...data.damaged.map((damage) => () => unreadable(damage)),
    ...data.review.map((item) => () => reviewItem(item)),
    ...data.health.filter(({ status }) => status !== "ok").map((check) => () => healthRow(check)),
  ];
}

export function reviewView() {
  const working = data.health.filter(({ status }) => status === "ok");
  return [
    make("h1", "What needs review"),
    data.review.length > 0 &&
    [quiet("This walks through the records, one key each:"), command(commandFor("review"))],
    rows(reviewRows(), (draw) => draw()) || quiet("Nothing needs you."),
    working.length > 0 && section("Agents", undefined, rows(working, healthRow)),
  ];
}
