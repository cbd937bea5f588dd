/** The overview of all projects. */
import assert from "node:assert/strict";
import { HOUR, isoTime } from "../../../src/system/time.ts";
import { browse } from "../../support/browser.ts";
import { inProcess } from "../../support/in_process.ts";
import { shopStory } from "../../support/shop_story.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { excludes, includes, scenario } from "../../support/world.ts";

scenario("the overview of all projects leads to each one's sessions", async (world) => {
  await shopStory(world);
  const blog = inProcess(world, { cwd: await world.repo("blog") });
  await blog.converse("feed", ["Add an Atom feed of the latest posts", "Which address?"]);
  world.cwd = world.home;
  const seen = await browse(world, async (page, { open }) => {
    const all = await page.innerText("main");
    await open("text=Add an Atom feed");
    const session = await page.innerText(".conversation");
    const command = await page.innerText(".command code");
    await open("text=All projects");
    return { all, session, command, again: await page.innerText("h1") };
  }, { command: "view --all-projects" });
  includes(seen.all, "shop", "3 sessions", "5 records", "blog", "Validate discount codes");
  includes(seen.session, "Which address?");
  includes(await world.ok(seen.command.replace("carryover ", "")), "Add an Atom feed");
  assert.equal(seen.again, "2 projects");
});

scenario(
  "view keeps the link to the overview, and brings the overview up to date",
  async (world) => {
    const shop = await shopStory(world);
    const blog = inProcess(world, { cwd: await world.repo("blog") });
    await blog.converse("feed", ["Add an Atom feed of the latest posts", "Which address?"]);
    assert.equal(await browse(world, (page) => page.innerText("#name")), "carryover / shop");
    await world.ok("view --all-projects");
    await shop.remember(
      "fact",
      "Invoices are numbered by year",
      "The counter restarts in January.",
    );
    await shop.converse("invoices", ["Print the invoices as PDF", "Which size?"]);
    const wiki = inProcess(world, { cwd: await world.repo("wiki") });
    await wiki.converse("links", ["Find the broken links in the wiki", "There are three."]);
    const seen = await browse(world, async (page, { open, texts }) => {
      const name = await page.innerText("#name");
      if (!name.includes("All projects")) return { name };
      await open("text=All projects");
      const projects = await texts("section");
      await open("text=Find the broken links");
      return { name, projects, session: await page.innerText(".conversation") };
    });
    assert.equal(seen.name, "All projects / shop");
    includes(seen.projects.find((text) => text.startsWith("shop")), "4 sessions", "6 records");
    includes(seen.projects.find((text) => text.startsWith("blog")), "1 session", "Atom feed");
    includes(seen.session, "There are three.");
  },
);

scenario("a search of the overview shows and marks the tasks that match", async (world) => {
  const cwd = await world.repo();
  const things = ["refunds", "invoices", "coupons", "reviews", "wishlists", "gift cards"];
  const paths = things.map((thing, index) => {
    const timestamp = isoTime(Date.now() - (index + 1) * HOUR);
    return claudeSession(world, `s${index}`, cwd, { gitBranch: `b${index}`, timestamp })
      .user(`Add an export of the ${thing}`)
      .tool("TodoWrite", { todos: [{ content: "Write it", status: "pending" }] }).path;
  });
  const memory = inProcess(world, { cwd });
  await memory.import(...paths);
  await memory.converse("done", ["Retire the fax gateway", "It is gone."], Date.now() - 900 * HOUR);
  const blog = inProcess(world, { cwd: await world.repo("blog") });
  await blog.converse("feed", ["Add an Atom feed of the latest posts", "Which address?"]);
  const seen = await browse(world, async (page, { search, texts, navigate, open }) => {
    const results = {};
    for (const query of ["gift cards", "shop fax", "blog", "gateway atom", "wishlists"]) {
      await search(query);
      results[query] = [await texts("a.row .line > :first-child"), await texts("mark")];
    }
    await navigate(() => page.keyboard.press("Enter"));
    const opened = await texts(".sought mark");
    await navigate(() => page.goBack());
    await search("address");
    await open(".chips >> text=blog");
    return { results, opened, inBlog: await texts(".hit") };
  }, { command: "view --all-projects" });
  assert.deepEqual(seen.results, {
    "gift cards": [["Add an export of the gift cards"], ["gift", "cards"]],
    "shop fax": [["Retire the fax gateway"], ["shop", "fax"]],
    "blog": [["Add an Atom feed of the latest posts"], ["blog"]],
    "gateway atom": [[], []],
    "wishlists": [["Add an export of the wishlists"], ["wishlists"]],
  });
  assert.deepEqual([seen.opened, seen.inBlog], [["wishlists"], ["AgentWhich address?"]]);
});

scenario("each project's page checks the hosts that are set up in that project", async (world) => {
  await world.repo("shop");
  await world.remember("fact", "Prices are in cents", "Always.");
  await world.install("claude", "local");
  world.cwd = await world.repo("blog");
  await world.remember("fact", "Posts are Markdown", "Always.");
  const seen = await browse(world, async (page, { open }) => {
    const reviews = [];
    for (const name of ["shop", "blog"]) {
      await open(`h2 a:text-is("${name}")`);
      await open("#tabs >> text=Review");
      reviews.push(await page.innerText("main"));
      await open("text=All projects");
    }
    return reviews;
  }, { command: "view --all-projects" });
  includes(seen[0], "Claude Code", "Working");
  excludes(seen[0], "not installed for any host");
  includes(seen[1], "not installed");
});
