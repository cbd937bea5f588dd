// The views of the brief, of records and lessons, and of the items that need review.
import { commandFor, data, routeForId, routeTo } from "./data.js";
import { recordsById, sessionsById, viewCommand } from "./data.js";
import {
  badge,
  bulletList,
  command,
  count,
  filterLinks,
  formatDate,
  heightLimited,
  link,
  metadata,
} from "./elements.js";
import { definitionList, make, mutedText, pagedList, relativeTime, section } from "./elements.js";
import { highlightTerms, queryTerms } from "./matching.js";
import { inlineMarkdown, markdown, previewText, shortLine } from "./prose.js";
import { titleOf } from "./sessions.js";

const SEVERITY_TONES = { critical: "fail", high: "warn" };
const MAX_SHOWN = { ids: 5, lines: 12 };

export const openRecords = () => data.records.filter(({ open }) => open);

/** Links to a session or record by its title. An id that is not in the page stays plain text. */
function linkTo(id) {
  const target = sessionsById.get(id) ?? recordsById.get(id);
  return target ? link(routeForId(id), "a", titleOf(target)) : id;
}

/** The label of each record that the brief ranks last or omits: stale records and near copies. */
const PROBLEM_LABELS = new Map(
  data.review?.flatMap(({ kind, ids }) => {
    if (kind === "stale") return [[ids[0], "stale"]];
    return kind === "duplicate" ? ids.slice(1).map((id) => [id, "near copy"]) : [];
  }),
);

function recordBadges({ id, kind, severity, status }) {
  return make(
    "span.badges",
    PROBLEM_LABELS.has(id) && badge(PROBLEM_LABELS.get(id)),
    status !== "active" && badge(status),
    severity in SEVERITY_TONES && badge(severity, SEVERITY_TONES[severity]),
    badge(kind),
  );
}

export function recordRow(
  record,
  excerpt = previewText(record.body, 180),
  href = routeForId(record.id),
) {
  const { id, title, origin, agent, updated, paths } = record;
  return link(
    href,
    "a.row",
    make("div.line", make("span.name", title), recordBadges(record)),
    excerpt !== title && make("div.excerpt", excerpt),
    metadata(
      `by ${agent ?? origin}`,
      relativeTime(updated),
      record.branchLabel,
      id.startsWith("global-") && "every project",
      paths.length > 0 && shortLine(paths.join(" "), 80),
    ),
  );
}

/** The brief's exact text, with each session id and record id as a link. */
function briefText() {
  const lines = data.brief.text.split("\n").map((line) => {
    const parts = line.split(/(?<=\[)([^\s,[\]]+)(?=[,\]])/)
      .map((part) => routeForId(part) ? link(routeForId(part), "a", part) : part);
    return make(line.startsWith("## ") ? "div.title" : "div", parts);
  });
  return make("div.brief", lines);
}

/** Shows the brief's size, and the checkout that the brief is for. */
function briefMeter({ showsFolder }) {
  const { bytes, budget } = data.brief;
  const meter = Object.assign(make("progress"), { max: budget, value: bytes });
  meter.setAttribute("aria-label", "Share of the budget used");
  const used = `${bytes.toLocaleString("en")} of ${count(budget, "byte")}`;
  const [checkout] = data.checkouts;
  const source = checkout
    ? [checkout.branch, showsFolder && checkout.folder]
    : "no checkout on this machine, so no branch or git state";
  return make("div.meter", meter, metadata(used, source));
}

function otherCheckouts() {
  const checkoutRow = (checkout) =>
    make(
      "div.row",
      make("div.name", checkout.folder),
      metadata(checkout.branch),
      command(viewCommand(checkout)),
    );
  return data.checkouts.length > 1 && section(
    "Other checkouts",
    undefined,
    mutedText(
      "An agent in another checkout gets that checkout's brief. Each command writes this page from there.",
    ),
    pagedList(data.checkouts.slice(1), checkoutRow, 5),
  );
}

function omittedRecords() {
  const briefedIds = new Set(data.brief.ids);
  return openRecords().filter(({ id, kind }) => kind !== "scratch" && !briefedIds.has(id));
}

export function briefSummary() {
  const omitted = omittedRecords();
  const amounts = data.kinds.flatMap((kind) => {
    const amount = omitted.filter((record) => record.kind === kind).length;
    return amount > 0 ? count(amount, kind) : [];
  });
  const isLong = data.brief.bytes > 1200;
  return make(
    "div.card",
    briefMeter({ showsFolder: data.checkouts.length > 1 }),
    isLong ? heightLimited(briefText()) : briefText(),
    omitted.length > 0
      ? mutedText("Left out: ", link(routeTo(["brief"], { at: "left" }), "a", amounts.join(", ")))
      : mutedText("No record is left out."),
  );
}

export function briefView(_, { at }) {
  const omitted = omittedRecords();
  const rest = section(
    "Left out",
    undefined,
    mutedText(
      omitted.length === 0
        ? "No record is left out."
        : "A fact is told when it concerns the files at hand, near copies are told once, and stale " +
          "records come last. The others ranked below what fitted. An agent still finds them by search.",
    ),
    pagedList(omitted, recordRow),
  );
  rest.classList.toggle("sought", at === "left");
  return [
    make("h1", "What the next agent will be told"),
    make("div.card", briefMeter({ showsFolder: true }), briefText()),
    rest,
    otherCheckouts(),
  ];
}

/** Alternative commands, each labelled with its effect. */
function commandChoices(...entries) {
  const list = definitionList(...entries.map(([label, line]) => [label, command(line)]));
  list.className = "choices";
  return list;
}

export function lessonRow({ id, kind, text, sessions }) {
  const latest = sessions.find((name) => sessionsById.has(name));
  return make(
    "div.row",
    make("div.line", make("span", inlineMarkdown(text)), badge(kind)),
    metadata(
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
    mutedText("No records yet. Agents save them as they work, and so can you:"),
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
  ) => [kind ?? "All", records.length, routeTo(["learned"], { kind }), kind === chosen]);
  const shown = groups.find(([kind]) => kind === chosen)?.[1] ?? [];
  return [
    make("h1", "What has been learned"),
    data.lessons.length > 0 && !chosen && section(
      "Lessons",
      undefined,
      mutedText("Found by counting what recurs in sessions. Keep one to make it a record."),
      pagedList(data.lessons, lessonRow, 5),
    ),
    section(
      "Records",
      undefined,
      groups.length > 0 ? filterLinks("Kinds", filters) : noRecords(),
      pagedList(shown, recordRow),
    ),
  ];
}

export function recordView(id, { q }) {
  const record = recordsById.get(id);
  if (!record) return undefined;
  const { title, body, cut, origin, agent, created, updated, paths, tags, supersedes } = record;
  const terms = queryTerms(q);
  const codeList = (texts) =>
    texts.length > 0 &&
    highlightTerms(
      make(
        "div.files",
        texts.map((text) => make("span", make("code", text))),
      ),
      terms,
    );
  const reviewItems = data.review.filter(({ ids }) => ids.includes(id));
  return [
    highlightTerms(make("h1", title), terms),
    metadata(
      recordBadges(record),
      `by ${[origin, agent].filter(Boolean).join(" ")}`,
      relativeTime(updated),
      record.branchLabel,
    ),
    highlightTerms(make("div.card", markdown(body)), terms),
    cut && mutedText("Left out for size: the rest of its text. The first command shows all of it."),
    definitionList(
      ["Next brief", data.brief.ids.includes(id) ? "Told" : "Left out"],
      ["Paths", codeList(paths)],
      [record.stop ? "Stops" : "Commands", codeList(record.commands ?? [])],
      ["Tags", codeList(tags)],
      ["Replaces", supersedes && linkTo(supersedes)],
      ["First saved", formatDate(created, "both")],
      ["Read", command(commandFor("get", id))],
      ["Edit", command(commandFor("edit", id))],
      ["History", command(commandFor("history", id))],
      ["Archive", record.open && command(commandFor("forget", id))],
    ),
    reviewItems.length > 0 &&
    section("Needs review", undefined, pagedList(reviewItems, reviewItem)),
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
  return lines.length > MAX_SHOWN.lines ? heightLimited(diff) : diff;
}

function reviewItem({ kind, ids, detail, diff, source, fix, otherwise }) {
  const [label, first, second] = data.reviewHeadings[kind];
  const [subject, ...others] = ids;
  const rest = others.length - MAX_SHOWN.ids;
  return reviewRow(label, "warn", linkTo(subject), detail.replace(/^./, (c) => c.toUpperCase()), [
    kind === "duplicate" &&
    bulletList([
      ...others.slice(0, MAX_SHOWN.ids).map(linkTo),
      ...rest > 0 ? [`and ${rest} more`] : [],
    ]),
    source && mutedText(`Source, ${source.at.slice(0, 10)}: “${source.text}”`),
    diff?.length > 0 && diffView(diff),
    commandChoices([first, fix], [second, otherwise]),
  ]);
}

function healthRow({ status, message, fix }) {
  // Some fixes are instructions, and not commands.
  const fixElement = fix?.startsWith("carryover ") ? command(fix) : fix && mutedText(fix);
  return reviewRow(status === "ok" ? "Working" : "Setup", status, message, undefined, fixElement);
}

/** Returns one render function for each item that needs the user's attention. */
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
    [mutedText("This walks through the records, one key each:"), command(commandFor("review"))],
    pagedList(reviewRows(), (render) => render()) || mutedText("Nothing needs you."),
    working.length > 0 && section("Agents", undefined, pagedList(working, healthRow)),
  ];
}
