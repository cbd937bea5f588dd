// Stored text only ever becomes a text node.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const PAGE = { records: 100, sessions: 8, handoffs: 4 };

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

function button(label, onClick) {
  const element = make("button", "", label);
  element.addEventListener("click", onClick);
  return element;
}

const day = (time) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });
const tag = (text, tone = "") => make("span", `tag ${tone}`, text);
const folding = (summary, text) =>
  make("details", "", make("summary", "", ...summary), make("pre", "", text));

const ROWS = {
  records: ({ id, kind, title, severity, status, origin, agent, updated, paths, body }) =>
    folding(
      [
        tag(kind),
        severity !== "medium" && tag(severity, severity),
        status !== "active" && tag(status),
        title,
      ],
      `${body}\n\n${[id, origin, agent, day(updated), ...paths].filter(Boolean).join(" · ")}`,
    ),
  sessions: ({ id, host, title, start, branch }) =>
    make(
      "div",
      "row",
      tag(host),
      title ?? id,
      " ",
      make("small", "", [day(start), branch].filter(Boolean).join(" · ")),
    ),
  handoffs: ([heading, ...lines]) =>
    folding([heading.replace(/^## | \[.*\]$/g, "")], lines.join("\n")),
};

const searchable = Object.fromEntries(
  Object.keys(ROWS).map((
    name,
  ) => [name, data[name].map((item) => Object.values(item).join(" ").toLowerCase())]),
);
let chosenKind;

/** Shows a page of the items, and a button for the next. */
function show(name, items, from = 0) {
  const rows = items.slice(from, from + PAGE[name]).map(ROWS[name]);
  const next = from + rows.length;
  byId(name).append(...rows);
  if (from > 0) rows[0].querySelector("summary")?.focus();
  if (next === items.length) return;
  byId(name).append(button(`Show more (${items.length - next})`, ({ target }) => {
    target.remove();
    show(name, items, next);
  }));
}

function drawTimeline(sessions) {
  const first = Math.min(...sessions.map(({ start }) => Date.parse(start)));
  const share = (span) => `${98 * span / Math.max(1, data.now - first)}%`;
  const lanes = [...new Set(sessions.map(({ host }) => host))].map((host) => {
    const bars = sessions.filter((session) => session.host === host).map(
      ({ start, end, title, id }) => {
        const bar = Object.assign(make("i"), { title: title ?? id });
        bar.style.left = share(Math.min(Date.parse(start), data.now) - first);
        bar.style.width = share(Date.parse(end) - Date.parse(start));
        return bar;
      },
    );
    return make("div", "lane", tag(host), make("div", "track", ...bars));
  });
  const axis = lanes.length > 0
    ? [make("small", "axis", make("span", "", day(first)), make("span", "", day(data.now)))]
    : [];
  byId("timeline").replaceChildren(...lanes, ...axis);
}

function refresh() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  for (const name of Object.keys(ROWS)) {
    const items = data[name].filter((item, index) =>
      (name !== "records" || !chosenKind || item.kind === chosenKind) &&
      words.every((word) => searchable[name][index].includes(word))
    );
    byId(`${name}-count`).textContent = `${items.length} of ${data[name].length}`;
    byId(name).replaceChildren();
    show(name, items);
    if (name === "sessions") drawTimeline(items);
  }
  for (const chip of byId("kinds").children) {
    chip.setAttribute("aria-pressed", chip.value === chosenKind);
  }
}

document.title = `${data.project.name} · carryover`;
byId("name").textContent = data.project.name;
byId("brief").textContent = data.brief.text;
byId("used").textContent = `${data.brief.bytes} of ${data.brief.budget} bytes`;
Object.assign(byId("budget"), { max: data.brief.budget, value: data.brief.bytes });
for (const kind of data.kinds) {
  const amount = data.records.filter((record) => record.kind === kind).length;
  const choose = () => {
    chosenKind = chosenKind === kind ? undefined : kind;
    refresh();
  };
  if (amount > 0) {
    byId("kinds").append(Object.assign(button(`${kind} ${amount}`, choose), { value: kind }));
  }
}
byId("health").append(
  ...data.health.map(({ status, message, fix }) =>
    make("div", "row", tag(status, status), message, fix && make("pre", "", fix))
  ),
);
byId("filter").addEventListener("input", refresh);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("filter")) return;
  event.preventDefault();
  byId("filter").focus();
});
refresh();
