/** The page in headless Chromium. Screenshots go to `dist/screenshots/`. */
import assert from "node:assert/strict";
import { writeRecords } from "../../scripts/bench/corpus.ts";
import { DIST, toolCache } from "../../scripts/build/project.ts";
import { DAY, isoTime } from "../../src/system/time.ts";
import { must, NODE, tool } from "../support/tools.ts";
import { claudeSession, sample } from "../support/transcripts.ts";
import { includes, scenario, write } from "../support/world.ts";

/** Runs `steps(page)` in Node, where Playwright lives. Gives its result, the requests and the errors. */
async function browse(world, steps) {
  const driver = write(
    `${world.root}/driver.cjs`,
    `(async () => {
    const browser = await require(${
      JSON.stringify(`${toolCache("playwright")}/node_modules/playwright-core`)
    }).chromium.launch({ executablePath: ${JSON.stringify(tool("chromium"))} });
    const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
    const [requests, errors] = [[], []];
    page.on("request", (request) => requests.push(request.url())).on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => errors.push(message.text()));
    await page.goto(process.argv[2]);
    console.log(JSON.stringify({ ...await (${steps})(page, process.argv[3]), requests, errors }));
    await browser.close();
  })()`,
  );
  const { path } = await world.json("view");
  assert.equal(Deno.statSync(path).mode & 0o777, 0o600);
  const { requests, errors, ...seen } = JSON.parse(
    await must(world, NODE, [driver, `file://${path}`, `${DIST}/screenshots`]),
  );
  assert.deepEqual([requests, errors], [[`file://${path}`], []]);
  return seen;
}

scenario(
  "the page shows a project, filters by keyboard, and fits light, dark and narrow windows",
  async (world) => {
    await world.repo("shop", "git@example.com:team/shop.git");
    await world.install("claude,gemini");
    await world.remember(
      "trap",
      "Totals are in cents",
      "Never round prices as floats: use the integer helpers.",
      "--severity",
      "critical",
    );
    await world.remember(
      "trap",
      "Webhooks arrive twice",
      "Check the event id before handling one.",
      "--severity",
      "high",
    );
    await world.remember(
      "decision",
      "Sessions live in Redis",
      "They can be revoked, which JWTs cannot.",
    );
    await world.remember("preference", "Named exports only", "The codemods depend on them.");
    await world.remember(
      "plan",
      "Discount codes",
      "- [x] Schema\n- [ ] Validation\n- [ ] Checkout field",
    );
    const old = sample(world, "codex/transcript.edit.jsonl").replace(
      /"timestamp":"[^"]*"/g,
      `"timestamp":"${isoTime(Date.now() - 2 * DAY)}"`,
    );
    await world.ok(["import", write(`${world.root}/codex.jsonl`, old)]);
    for (
      const [days, request] of [[6, "Move login sessions to Redis"], [
        4,
        "Why are some orders charged twice?",
      ], [0, "Validate discount codes at checkout"]]
    ) {
      const session = claudeSession(world, undefined, undefined, {
        gitBranch: "main",
        timestamp: isoTime(Date.now() - days * DAY),
      });
      await session.fire("session-start");
      await session.user(request).tool("Edit", { file_path: "src/cart.ts" }).tool(
        "Bash",
        { command: "pnpm test cart" },
        "",
        true,
      ).agent("One test still fails on expired codes.").fire("session-end");
    }
    const seen = await browse(world, async (page, shots) => {
      const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
      const all = await page.innerText("main");
      const budget = await page.evaluate("[budget.value, budget.max]");
      const light = await background();
      await page.screenshot({ path: `${shots}/light.png` });
      await page.emulateMedia({ colorScheme: "dark" });
      await page.setViewportSize({ width: 360, height: 900 });
      await page.screenshot({ path: `${shots}/dark-narrow.png`, fullPage: true });
      const width = await page.evaluate("document.documentElement.scrollWidth");
      await page.keyboard.type("/redis");
      while (await page.evaluate("document.activeElement.tagName") !== "SUMMARY") {
        await page.keyboard.press("Tab");
      }
      await page.keyboard.press("Enter");
      return {
        all,
        budget,
        width,
        darkens: light !== await background(),
        filtered: await page.innerText("#records"),
        lanes: await page.locator(".lane").count(),
      };
    });
    includes(
      seen.all,
      "Critical traps",
      "trap 2",
      "Discount codes",
      "Handoff from codex",
      "Claude Code: hooks",
    );
    assert.deepEqual([seen.budget, seen.width, seen.darkens, seen.lanes], [
      [(await world.json("brief")).bytes, 8192],
      360,
      true,
      1,
    ]);
    assert.match(
      seen.filtered,
      /^DECISION\s*Sessions live in Redis\s*They can be revoked[^\n]*\s*decision-sessions[^\n]*\s*$/,
    );
  },
);

scenario(
  "stored markup stays text, and 10,000 records are drawn a page at a time",
  async (world) => {
    await world.repo();
    const markup = '</script><img src="x" onerror="console.log(1)"><!-- {{script}}';
    writeRecords((await world.json("project")).memory, 10_000);
    await world.remember("trap", markup, markup);
    await claudeSession(world).user(markup).fire("stop");
    const seen = await browse(world, async (page) => {
      const drawn = await page.locator("#records details").count();
      await page.fill("#filter", "onerror");
      return {
        drawn,
        images: await page.locator("img").count(),
        count: await page.innerText("#records-count"),
        text: await page.innerText("#records"),
      };
    });
    assert.deepEqual([seen.drawn, seen.images, seen.count], [100, 0, "1 of 10001"]);
    includes(seen.text, markup);
  },
);
