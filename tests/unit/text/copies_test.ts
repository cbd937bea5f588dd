/** Pairs of records, model-labelled. A record is "title | body". */
import assert from "node:assert/strict";
import { groupSimilar, similarTo } from "../../../src/search/similar.ts";
import { normalisedWording } from "../../../src/text/wording.ts";
import { groupDuplicates } from "../../../src/vault/records/duplicates.ts";

function record(text, more = {}) {
  const [title, body = title] = text.split(" | ");
  const traits = { kind: "trap", severity: "medium", origin: "agent", paths: [] };
  return { text, ...traits, wording: normalisedWording(title, body), ...more };
}

const areCopies = (pair) => groupDuplicates(pair.map((text) => record(text))).length === 1;

async function areSimilar(pair) {
  const [a, b] = pair.map((text) => record(text));
  assert.equal(
    (await groupSimilar([a, b])).length === 1,
    (await similarTo(a, [b])).length === 1,
    pair[0],
  );
  return (await groupSimilar([b, a])).length === 1;
}

const COPIES = [
  ["Use pnpm", "Always use pnpm in this repo"],
  ["Always Squash The Migrations", "squash migrations."],
  ["Use `pnpm` | npm breaks the lockfile", "Use pnpm | Use pnpm. npm breaks lockfile!"],
  ["Run the linter before you commit", "Please run the linter  before you commit"],
  ["Größe in Bytes angeben", "Größe in Bytes angeben!".normalize("NFD")],
  ["使用缓存", "使用缓存。"],
];

const REWORDINGS = [
  ["Use pnpm, not npm", "Prefer pnpm over npm"],
  ["Use pnpm rather than npm", "Never use npm; use pnpm"],
  ["Squash the migrations", "Migrations must be squashed"],
  ["Never edit generated files", "Generated files must not be edited"],
  ["Run the linter before you commit", "Please run the linter before committing"],
];

const LONG = "The job reads the queue, writes each row to the ledger and reports its totals";
const OTHERS = [
  ["Use pnpm", "Do not use pnpm"],
  ["Use pnpm", "Avoid pnpm"],
  ["Use pnpm", "pnpm must not be used"],
  ["Use pnpm", "Stop using pnpm"],
  ["Use pnpm", "We no longer use pnpm"],
  ["Use pnpm", "pnpm is not allowed"],
  ["pnpm works here", "pnpm doesn’t work here"],
  ["Use pnpm in docker builds", "pnpm breaks in docker builds"],
  ["Merge develop into release", "Merge release into develop"],
  ["The client calls the server", "The server calls the client"],
  ["Copy the rows from staging", "Copy the rows to staging"],
  ["It is not always safe", "It is not safe"],
  ["Use plan A", "Use plan"],
  ["Set DB_URL", "Set db_url"],
  ["Run git add .", "Run git add"],
  ["Drop the user table", "Drop the users table"],
  ["Deploy on Fridays", "Deploy on Fridays?"],
  ["Слить develop в release", "Слить release в develop"],
  ["Replace jest with vitest", "Replace vitest with jest"],
  ["Use pnpm, not npm", "Use npm, not pnpm"],
  ["Use pnpm, not npm", "Use pnpm, not yarn"],
  ["Prefer tabs over spaces", "Prefer spaces over tabs"],
  ["Use tabs", "Use tabs, but not in makefiles"],
  ["Commit with the lockfile", "Commit without the lockfile"],
  ["Never deploy with tests", "Never deploy without tests"],
  [`Cache | ${LONG}. It is safe to delete`, `The cache | ${LONG}. It is not safe to delete`],
  [`Cache | ${LONG}. It is safe to delete`, `The cache | ${LONG}. It is unsafe to delete`],
  [`Retry the job | ${LONG}`, `Never retry the job | ${LONG}`],
  [`Use the cache | ${LONG}`, `Disable the cache | ${LONG}`],
  ["Den Cache vor dem Test leeren", "Den Cache vor dem Test nicht leeren"],
  ["使用缓存", "不使用缓存"],
  [`Wait 30 seconds | ${LONG}`, `Wait 60 seconds | ${LONG}`],
  [`Retry twice | ${LONG}`, `Retry five times | ${LONG}`],
  [`Use node | ${LONG}`, `Use node 20 | ${LONG}`],
  ["Pin it to 1.2.3", "Pin it to 1.2.4"],
  ["Keep 5 workers and 10 queues", "Keep 10 workers and 5 queues"],
  [`Use pnpm | ${LONG}`, `Use yarn | ${LONG}`],
  [`Use pnpm | pnpm and yarn differ. ${LONG}`, `Use yarn | pnpm and yarn differ. ${LONG}`],
  [`Deploy | ${LONG} on staging`, `Deploys | ${LONG} on production`],
  [`Build with make | ${LONG}`, `Build with bazel | ${LONG}`],
  [`Ask Alice | ${LONG}`, `Ask Will | ${LONG}`],
  [`Rotate the keys | ${LONG}`, `Rotate the Stripe keys | ${LONG}`],
  [`Plan A | ${LONG}`, `Plan B | ${LONG}`],
  [`Mind src/a.ts | ${LONG}`, `Mind src/b.ts | ${LONG}`],
  ["Pass -f to the script", "Pass -F to the script"],
  ["Keep the size < the limit", "Keep the size > the limit"],
  ["Run migrate before seed", "Run seed before migrate"],
  ["Run migrate before seed", "Run migrate after seed"],
  ["Copy staging to production", "Copy production to staging"],
  ["Convert yaml to json", "Convert json to yaml"],
  [`Cents | ${LONG}`, `Mondays | ${LONG}`],
  [`Ledger | ${`${LONG}. `.repeat(30)}Do it`, `The ledger | ${`${LONG}. `.repeat(30)}Do not`],
];

Deno.test("the same telling words in the same order are a copy", () => {
  assert.deepEqual(COPIES.filter((pair) => !areCopies(pair)), []);
});

Deno.test("nothing less is a copy", () => {
  assert.deepEqual([...REWORDINGS, ...OTHERS].filter(areCopies), []);
});

Deno.test("a rewording is a suggestion, and another number or subject is none", async () => {
  for (const pair of REWORDINGS) assert.ok(await areSimilar(pair), pair[0]);
  const unrelated = [
    [`Wait 30 seconds | ${LONG}`, `Wait 60 seconds | ${LONG}`],
    ["Squash the migrations", "Run the migrations on staging"],
    ["Never edit generated files", "Invoices are archived on Fridays"],
  ];
  for (const pair of unrelated) assert.ok(!await areSimilar(pair), pair[0]);
});

Deno.test("a copy hides neither a person's critical trap nor a record about other files", () => {
  const told = (...records) => groupDuplicates(records).map(({ best }) => best.text);
  const critical = { severity: "critical" };
  const [agents, persons] = [
    record("Always use pnpm", critical),
    record("Use pnpm", { ...critical, origin: "person" }),
  ];
  assert.deepEqual(told(persons, agents), ["Use pnpm"]);
  assert.ok(told(agents, persons).includes("Use pnpm"));
  assert.equal(told(record("Use pnpm", { paths: ["web"] }), record("Use pnpm")).length, 2);
});
