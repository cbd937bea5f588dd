import assert from "node:assert/strict";
import { DAY, HOUR, MINUTE } from "../../../src/system/time.ts";
import { historyIn } from "../../support/history.ts";
import { inProcess } from "../../support/in_process.ts";
import { steps } from "../../support/story.ts";
import { excludes, includes, scenario, write } from "../../support/world.ts";

const { answer, call, commit, edit, run } = steps;
const ROUNDING = "Round totals half up in the cart";

scenario("why quotes the part of a long session that led to the commit", async (world) => {
  const shop = await historyIn(world);
  const session = await shop.session([
    "Add a CSV export to the reports page",
    edit("src/export.ts"),
    answer("The export streams rows, so that large reports fit in memory."),
    commit("Add a CSV export"),
    "The cart total is a cent too low on some orders, find out why",
    edit("src/cart.ts"),
    answer("I switched the cart totals to round half even, which is what banks do."),
    "No, accounting wants half up, never banker's rounding",
    edit("src/cart.ts"),
    answer("Totals now round half up, once, after tax."),
    "commit that please",
    commit(ROUNDING),
    answer("Committed."),
    "Now upgrade the logger to the next major version",
    edit("src/log.ts"),
    answer("The logger is upgraded."),
  ], { from: shop.start });
  await shop.commit(shop.ranAt("CSV"), "Add a CSV export", { "src/export.ts": "export\n" });
  const id = await shop.commit(shop.ranAt(ROUNDING), ROUNDING, { "src/cart.ts": "a\nroundUp\n" });

  for (const target of [id.slice(0, 7), "HEAD", "src/cart.ts:2", `${shop.cwd}/src/cart.ts#L2`]) {
    const [{ asked, corrections, concluded, ...found }] =
      (await shop.call("why", { target })).sessions;
    assert.deepEqual([found.id, found.confidence], [session, "sure"]);
    includes(asked.text, "a cent too low");
    assert.deepEqual(corrections.map(({ text }) => text), [
      "No, accounting wants half up, never banker's rounding",
    ]);
    assert.equal(concluded.text, "Totals now round half up, once, after tax.");
    const { messages } = await shop.call("get", { id: corrections[0].id });
    includes(messages.find(({ id }) => id === corrections[0].id).text, "accounting wants");
  }
  excludes(await shop.text("why", { target: id }), "CSV", "logger", "commit that please");
  includes(await shop.text("why", { target: "HEAD~1" }), "Add a CSV export to", "streams rows");
  assert.deepEqual(await shop.linked(shop.first), []);
  includes(await shop.text("why", { target: "README.md:1" }), "No stored session is known");
});

scenario(
  "a short reply comes with the proposal that it answered, within the budget",
  async (world) => {
    const shop = await historyIn(world);
    const filler = "Another sentence fills this message with more words. ".repeat(200);
    await shop.session([
      `Why is the nightly invoice job so slow? ${filler}`,
      answer(
        `The invoice query scans every order. An index on the due date would fix that. ${filler}`,
      ),
      "yes, do it",
      edit("db/index.sql"),
      answer(`The invoice job takes two seconds now. ${filler}`),
      commit("Index invoices by due date"),
    ], { from: shop.start });
    await shop.commit(shop.ranAt("Index inv"), "Index invoices by due date", {
      "db/index.sql": "x\n",
    });
    const text = await shop.text("why", { target: "HEAD" });
    assert.match(
      text,
      /asked: Why is the nightly.*\n.*said: The invoice query.*\n.*yes, do it.*\n.*two seconds/,
    );
    assert.ok(text.split(/\s+/).length < 270, text);
  },
);

scenario("a link survives a rebase, a rewording and a rename", async (world) => {
  const shop = await historyIn(world);
  const session = await shop.session(
    ["Fix the rounding of cart totals", edit("src/cart.ts"), commit("wip")],
    { from: shop.start },
  );
  const lines = "export function total(items) {\n  return roundHalfUp(sum(items));\n}\n";
  await shop.commit(shop.ranAt("wip"), ROUNDING, { "src/cart.ts": lines }, {
    committedAt: shop.start + 9 * DAY,
  });
  await shop.git("mv", "src/cart.ts", "src/bäsket one.ts");
  await shop.commit(shop.start + 10 * DAY, "Rename the cart");
  await shop.commit(shop.start + 11 * DAY, "Indent", {
    "src/bäsket one.ts": lines.replace("  ", "\t"),
  });
  assert.deepEqual(await shop.linked("HEAD~2"), [`${session} sure committed`]);
  assert.deepEqual(await shop.linked("src/bäsket one.ts:2"), [`${session} sure committed`]);
  includes(await shop.text("why", { target: "src/bäsket one.ts" }), "earlier src/cart.ts", session);
  assert.deepEqual(await shop.linked("HEAD~1"), []);
});

scenario(
  "a squash names its sessions, and a line the session that edited its file",
  async (world) => {
    const shop = await historyIn(world);
    const [tax, docs] = ["Charge tax on shipping costs", "Document how tax is charged"];
    const coder = await shop.session([
      "Charge tax on the shipping costs too",
      edit("src/tax.ts"),
      commit(tax),
      edit("src/tax.ts"),
      commit("fix lint"),
    ], { from: shop.start });
    const writer = await shop.session(
      ["Write a page about our tax rules", edit("docs/tax.md"), commit(docs)],
      { from: shop.start + DAY },
    );
    await shop.session(["Clean up the logger", edit("src/log.ts"), commit("fix lint")], {
      from: shop.start + 2 * DAY,
    });
    const files = { "src/tax.ts": "tax\n", "docs/tax.md": "docs\n" };
    await shop.commit(
      shop.start + 12 * DAY,
      `Tax (#7)\n\n* ${tax}\n\n* fix lint\n\n* ${docs}`,
      files,
    );
    assert.deepEqual(await shop.linked("HEAD"), [
      `${coder} sure squashed`,
      `${writer} sure squashed`,
    ]);
    assert.deepEqual(await shop.linked("docs/tax.md:1"), [`${writer} sure squashed`]);
  },
);

scenario(
  "a squash is found by its pull request's title, and a merge by its commits",
  async (world) => {
    const shop = await historyIn(world);
    const opener = await shop.session([
      "Let customers pay with gift cards",
      edit("src/gift.ts"),
      run(`gh pr create --title "Pay with a customer's gift card" --body x`),
    ], { from: shop.start });
    await shop.commit(shop.start + 9 * DAY, "Pay with a customer's gift card (#8)", {
      "src/gift.ts": "x\n",
    });
    assert.deepEqual(await shop.linked("HEAD"), [`${opener} sure pull-request`]);

    const session = await shop.session(
      ["Fix the rounding", edit("src/cart.ts"), commit(ROUNDING)],
      {
        from: shop.start + 10 * DAY,
      },
    );
    await shop.git("switch", "-qc", "rounding");
    await shop.commit(shop.ranAt(ROUNDING), ROUNDING, { "src/cart.ts": "x\n" });
    await shop.git("switch", "-q", "main");
    await shop.gitAt(shop.start + 50 * DAY, ["merge", "-q", "--no-ff", "--no-edit", "rounding"]);
    assert.deepEqual(await shop.linked("HEAD"), [`${session} sure merged`]);
  },
);

scenario(
  "a recurring subject, or another agent's commit at that moment, is no link",
  async (world) => {
    const shop = await historyIn(world);
    const subject = "Update the changelog for the release";
    const session = await shop.session([
      "Prepare the release notes",
      edit("NEWS.md"),
      commit(subject),
    ], {
      from: shop.start,
    });
    const other = await shop.session(["Tidy the logger up", edit("src/log.ts"), commit("Tidy")], {
      from: shop.start,
    });
    await shop.commit(shop.ranAt(subject), subject, { "NEWS.md": "1\n" });
    await shop.commit(shop.ranAt("Tidy"), "Tidy", { "src/log.ts": "1\n" });
    await shop.commit(shop.start + 5 * HOUR, subject, { "NEWS.md": "2\n" });
    await shop.commit(shop.start + 6 * HOUR, "Tidy", { "src/other.ts": "1\n" });
    assert.deepEqual(await shop.linked("HEAD~3"), [`${session} sure committed`]);
    assert.deepEqual(await shop.linked("HEAD~2"), [`${other} sure committed`]);
    assert.deepEqual([await shop.linked("HEAD~1"), await shop.linked("HEAD")], [[], []]);
  },
);

scenario("edits give a probable link, but not to a colleague's commit", async (world) => {
  const shop = await historyIn(world);
  await shop.git("config", "user.email", "test@example.com");
  await shop.git("config", "user.name", "test");
  const editor = await shop.session([
    "Fix the rounding of cart totals",
    edit("src/cart.ts"),
    call("Edit", { file_path: "src/tax.ts" }, "No match", true),
    edit("src/shared.ts"),
    answer("Totals round half up."),
  ], { from: shop.start });
  await shop.commit(shop.start + 10 * MINUTE, "Other work", { "src/shared.ts": "x\n" }, {
    author: "colleague",
  });
  await shop.commit(shop.start + 20 * MINUTE, "Tax", { "src/tax.ts": "x\n" });
  await shop.commit(shop.start + 15 * HOUR, "Rounding", { "src/cart.ts": "x\n" });
  assert.deepEqual(await shop.linked("HEAD"), [`${editor} probable edited`]);
  assert.deepEqual([await shop.linked("HEAD~1"), await shop.linked("HEAD~2")], [[], []]);
});

scenario("a session that only commits is named with the session that edited", async (world) => {
  const shop = await historyIn(world);
  const editor = await shop.session(["Fix the rounding of cart totals", edit("src/cart.ts")], {
    from: shop.start,
  });
  const committer = await shop.session(["commit everything", commit(ROUNDING)], {
    from: shop.start + HOUR,
  });
  await shop.commit(shop.ranAt(ROUNDING), ROUNDING, { "src/cart.ts": "x\n" });
  assert.deepEqual(await shop.linked("HEAD"), [
    `${committer} sure committed`,
    `${editor} probable edited`,
  ]);
});

scenario("a file gives its sessions, newest first, and its records", async (world) => {
  const shop = await historyIn(world);
  const older = await shop.session(["Write the cart module", edit("src/cart.ts")], {
    from: shop.start,
  });
  await shop.commit(shop.start + HOUR, "Cart", { "src/cart.ts": "one\n" });
  const scripted = await shop.session(
    ["Rename Item to Line everywhere", run("sed -i s/Item/Line/ src/*.ts"), commit("Rename Item")],
    { from: shop.start + DAY },
  );
  await shop.commit(shop.ranAt("Rename Item"), "Rename Item", { "src/cart.ts": "two\n" });
  await shop.session(["Write the admin cart", edit("admin/src/cart.ts")], {
    from: shop.start + 2 * DAY,
  });
  const newer = await shop.session([
    "Add coupons to the cart",
    edit("src/cart.ts"),
    edit("src/new.ts"),
  ], {
    from: shop.start + 3 * DAY,
  });
  write(`${shop.cwd}/src/cart.ts`, "two\ncoupons\n");
  write(`${shop.cwd}/src/new.ts`, "new\n");
  const trap = await shop.remember("trap", "Totals are in cents", "x", { path: ["src/**"] });
  await shop.remember("trap", "Docs are generated", "x", { path: ["docs/**"] });

  const { sessions, records } = await shop.call("why", { target: "src/cart.ts" });
  assert.deepEqual(sessions.map(({ id }) => id), [newer, scripted, older]);
  assert.deepEqual(records.map(({ id }) => id), [trap]);
  includes(await shop.text("why", { target: "src/cart.ts", limit: 1 }), "2 more sessions left out");
  for (const target of ["src/cart.ts:2", "src/new.ts:1"]) {
    assert.deepEqual(await shop.linked(target), [`${newer} probable edited`]);
  }
  const inFolder = inProcess(world, { cwd: `${shop.cwd}/src` });
  includes(await inFolder.text("why", { target: "cart.ts:1" }), scripted, "Rename Item to Line");
});

scenario("a shallow clone's first commit is not taken for a line's origin", async (world) => {
  const shop = await historyIn(world);
  await shop.session(["Fix the rounding", edit("src/cart.ts"), commit(ROUNDING)], {
    from: shop.start,
  });
  await shop.commit(shop.ranAt(ROUNDING), ROUNDING, { "src/cart.ts": "x\n" });
  const cwd = `${world.root}/work/shallow`;
  await shop.git("clone", "-q", "--depth=1", `file://${shop.cwd}`, cwd);
  await world.git(cwd, "remote", "set-url", "origin", "git@example.com:team/shop.git");
  const answer = await inProcess(world, { cwd }).call("why", { target: "README.md:1" });
  assert.deepEqual(answer.sessions, []);
  includes(answer.limitation, "--unshallow");
});

scenario(
  "why refuses what is no commit or file, and runs no program of the repository",
  async (world) => {
    const shop = await historyIn(world);
    await shop.commit(shop.start, "Source", {
      "src/a.ts": "a\n",
      ".gitattributes": "*.ts filter=x diff=x\n",
    });
    const refusals = {
      "nothing.ts": /no commit or file/,
      "0123abc": /no commit or file/,
      "--output=leak": /no commit or file/,
      "main..HEAD": /no commit or file/,
      "src": /is a folder/,
      "../elsewhere.ts": /outside the project/,
      "src/a.ts:0": /counted from 1/,
      "src/a.ts:9": /has no line 9: it ends at 1/,
    };
    for (const [target, message] of Object.entries(refusals)) {
      await assert.rejects(shop.call("why", { target }), message);
    }
    const marker = `${world.root}/ran`;
    await shop.git("config", "filter.x.clean", `touch ${marker}; cat`);
    await shop.git("config", "diff.x.textconv", `touch ${marker}; cat`);
    includes(await shop.text("why", { target: "src/a.ts:1" }), "Source");
    assert.throws(() => Deno.statSync(marker));
  },
);

scenario("a commit's id finds its session in search", async (world) => {
  const shop = await historyIn(world);
  const session = await shop.session(["Fix the rounding", edit("src/cart.ts"), commit(ROUNDING)], {
    from: shop.start,
  });
  const id = await shop.commit(shop.ranAt(ROUNDING), ROUNDING, { "src/cart.ts": "x\n" });
  const found = async (input) => (await shop.call("search", input)).results.map(({ id }) => id);
  for (const query of [id, id.slice(0, 7).toUpperCase(), `who made ${id.slice(0, 9)}?`]) {
    assert.deepEqual(await found({ query }), [session]);
  }
  includes(await shop.text("search", { query: id }), "sure", ROUNDING);
  assert.deepEqual(await found({ query: id, host: "codex" }), []);
  assert.deepEqual(await found({ query: shop.first }), []);
});

scenario(
  "a line is told from the turn that wrote it, among a commit's several tasks",
  async (world) => {
    const shop = await historyIn(world);
    await shop.session([
      "Add coupon codes to the cart page",
      edit("src/cart.ts"),
      answer("The cart applies a coupon code before tax."),
      "Shipping should be free above fifty euros",
      edit("src/cart.ts"),
      answer("Shipping is free from the threshold on."),
      "Translate the cart page's labels into German",
      edit("src/cart.ts"),
      answer("The labels are translated."),
    ], { from: shop.start });
    const lines = "applyCouponCode(cart);\nif (total > FREE_SHIPPING_THRESHOLD) return 0;\n";
    await shop.commit(shop.start + HOUR, "Work on the cart", { "src/cart.ts": lines });
    const [coupon, shipping] = [
      await shop.text("why", { target: "src/cart.ts:1" }),
      await shop.text("why", { target: "src/cart.ts:2" }),
    ];
    includes(coupon, "asked: Add coupon codes", "concluded: The cart applies");
    includes(shipping, "asked: Shipping should be free", "concluded: Shipping is free");
    excludes(coupon + shipping, "German", "translated");
  },
);

scenario("a commit that jj described is found by its subject", async (world) => {
  const shop = await historyIn(world);
  const session = await shop.session(
    ["Fix the rounding", edit("src/cart.ts"), run(`jj describe -m '${ROUNDING}'`)],
    { from: shop.start },
  );
  await shop.session(["Commit it", steps.fail(`git commit -m '${ROUNDING}'`, "hook failed")], {
    from: shop.start + HOUR,
  });
  await shop.commit(shop.start + 3 * HOUR, ROUNDING, { "src/cart.ts": "x\n" });
  assert.deepEqual(await shop.linked("HEAD"), [`${session} sure committed`]);
});

scenario(
  "a pull request's number links a squash, but only in the same repository",
  async (world) => {
    const shop = await historyIn(world);
    const open = (repository, number) =>
      shop.session([
        "Ship the work",
        run("gh pr create --fill", `https://github.com/team/${repository}/pull/${number}\n`),
      ], { from: shop.start });
    const session = await open("shop", 7);
    await open("blog", 8);
    await shop.commit(shop.start + DAY, "Retitled (#7)", { "a.ts": "x\n" });
    await shop.commit(shop.start + DAY, "Someone else's (#8)", { "b.ts": "x\n" });
    assert.deepEqual([await shop.linked("HEAD~1"), await shop.linked("HEAD")], [[
      `${session} sure pull-request`,
    ], []]);
  },
);

scenario("edits of the same file count from one branch only", async (world) => {
  const shop = await historyIn(world);
  const editOn = (gitBranch, minutes) =>
    shop.session(["Work on the cart totals", edit("src/cart.ts")], {
      gitBranch,
      from: shop.start + minutes * MINUTE,
    });
  const [first, , last] = [
    await editOn("main", 0),
    await editOn("spike", 5),
    await editOn("main", 10),
  ];
  await shop.commit(shop.start + 15 * MINUTE, "Cart", { "src/cart.ts": "x\n" });
  assert.deepEqual(await shop.linked("HEAD"), [
    `${last} probable edited`,
    `${first} probable edited`,
  ]);
});
