import assert from "node:assert/strict";
import { localTime } from "../../../src/system/time.ts";
import { parsePeriod, withAbsolutePeriod } from "../../../src/text/periods.ts";

/** Wednesday, 6 January 2027, at 10:30 local time. */
const env = { now: () => new Date(2027, 0, 6, 10, 30).getTime() };
const show = (time) => localTime(time).replace(" 00:00", "");

Deno.test("since is the start of the named day or period, and until is the end", async () => {
  for (
    const [words, start, end] of [
      ["today", "2027-01-06", "2027-01-07"],
      [" Yesterday ", "2027-01-05", "2027-01-06"],
      ["the day before yesterday", "2027-01-04", "2027-01-05"],
      ["monday", "2027-01-04", "2027-01-05"],
      ["wednesday", "2027-01-06", "2027-01-07"],
      ["last wednesday", "2026-12-30", "2026-12-31"],
      ["on Friday", "2027-01-01", "2027-01-02"],
      ["this monday", "2027-01-04", "2027-01-05"],
      ["monday last week", "2026-12-28", "2026-12-29"],
      ["last weekend", "2027-01-02", "2027-01-04"],
      ["this week", "2027-01-04", "2027-01-11"],
      ["last week", "2026-12-28", "2027-01-04"],
      ["last month", "2026-12-01", "2027-01-01"],
      ["last quarter", "2026-10-01", "2027-01-01"],
      ["last year", "2026-01-01", "2027-01-01"],
      ["3 days ago", "2027-01-03", "2027-01-04"],
      ["3 days", "2027-01-03", "2027-01-04"],
      ["2 months ago", "2026-11-06", "2026-11-07"],
      ["the past 2 weeks", "2026-12-23", "2027-01-06 10:30"],
      ["March 3", "2026-03-03", "2026-03-04"],
      ["jan 6", "2027-01-06", "2027-01-07"],
      ["jan 7", "2026-01-07", "2026-01-08"],
      ["3 March 2025", "2025-03-03", "2025-03-04"],
      ["25/12/2026", "2026-12-25", "2026-12-26"],
      ["march", "2026-03-01", "2026-04-01"],
      ["2026-03", "2026-03-01", "2026-04-01"],
      ["2026-03-04", "2026-03-04", "2026-03-05"],
      ["this morning", "2027-01-06", "2027-01-06 12:00"],
      ["last night", "2027-01-05 18:00", "2027-01-06 06:00"],
      ["yesterday 3pm", "2027-01-05 15:00", "2027-01-05 15:00"],
      ["3pm", "2027-01-05 15:00", "2027-01-05 15:00"],
      ["2026-03-04T09:15", "2026-03-04 09:15", "2026-03-04 09:15"],
      ["12h", "2027-01-05 22:30", "2027-01-05 22:30"],
      ["2w", "2026-12-23 10:30", "2026-12-23 10:30"],
    ]
  ) {
    const { since } = await parsePeriod(env, { since: words });
    const { until } = await parsePeriod(env, { until: words });
    assert.deepEqual([words, show(since), show(until)], [words, start, end]);
  }
});

Deno.test("text that is partly understood, ambiguous or impossible is refused", async () => {
  for (
    const words of [
      "soon",
      "monday or so",
      "before monday",
      "monday to friday",
      "3/4/2026",
      "2026-02-30",
      "2026-13",
      "2026-03-04T25:00",
      "Feb 30",
      "7x",
      "999999999 years ago",
    ]
  ) await assert.rejects(parsePeriod(env, { until: words }), /Cannot read until/, words);
  await assert.rejects(
    parsePeriod(env, { since: "today", until: "monday" }),
    /reversed.*2027-01-06 00:00.*2027-01-05 00:00/,
  );
});

Deno.test("a period that was made absolute means the same at any later time", async () => {
  const words = { since: "last week", until: "yesterday" };
  assert.deepEqual(
    await parsePeriod({ now: () => 0 }, await withAbsolutePeriod(env, words)),
    await parsePeriod(env, words),
  );
  assert.deepEqual(await parsePeriod(env, {}), {});
});
