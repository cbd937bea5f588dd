/** `resume`, through the executable. */
import assert from "node:assert/strict";
import { byteLength } from "../../../src/system/text.ts";
import { DAY } from "../../../src/system/time.ts";
import { startServer } from "../../support/mcp.ts";
import { steps, storyOf } from "../../support/story.ts";
import { claudeSession } from "../../support/transcripts.ts";
import {
  excludes,
  includes,
  PLATFORM,
  posixScenario,
  read,
  scenario,
  snapshot,
  write,
} from "../../support/world.ts";

const { answer, commit, edit, fail } = steps;
const TASK = "Add CSV export to the invoices page";
const RULE = "Never load all rows into memory";
const SECRET = `ghp_${"a1B2".repeat(9)}`;

/** An old piece of work, and a newer one that is the usual handoff. */
async function twoTasks(world, ...more) {
  const story = await storyOf(world);
  const told = [TASK, RULE, ...more, edit("export.ts"), fail("make test", "error: no header")];
  const older = await story.session(told, { from: Date.now() - 20 * DAY });
  const newer = await story.session(["Fix the login redirect loop", commit("Fix"), answer("Done")]);
  return { story, older, newer };
}

posixScenario(
  "the next session, and only that one, gets the chosen work and carries it on",
  async (world) => {
    const { older, newer } = await twoTasks(world);
    const bin = write(`${world.root}/bin/codex`, `#!/bin/sh\npwd; printf '[%s]' "$@"\n`, {
      mode: 0o755,
    });
    const evaluated = await world.exec(
      "sh",
      [
        "-c",
        'eval "$("$0" resume csv invoices --in codex --project "$1")"',
        world.executable,
        world.cwd,
      ],
      { cwd: world.root, env: { PATH: `${bin.slice(0, -6)}:${world.env.PATH}` } },
    );
    assert.equal(evaluated.out, `${world.cwd}\n[Continue from the carryover handoff.]`);
    includes(evaluated.err, `carries on ${older}: ${TASK}`);

    const next = claudeSession(world);
    includes(
      await next.context("session-start", { source: "startup" }),
      `User: ${RULE}`,
      "no header",
    );
    includes(await world.context("session-start", { session_id: "later" }), `[${newer}]`);
    await next.user("The header row needs the customer's name").agent("Added").fire("stop");
    const { session, continues, asked } = (await world.json("handoff")).handoff;
    assert.deepEqual([session, continues, asked], [next.name, [older], [RULE]]);
    assert.equal((await world.json("resume csv invoices")).session, next.name);
  },
);

scenario(
  "it takes a short id or the handoff's work, and refuses before it writes",
  async (world) => {
    const { older, newer } = await twoTasks(world);
    const refusals = {
      "resume zebra": "has work that matches",
      "resume --in nothing": "Unknown host",
      "resume --in zed": "No command starts Zed",
      "resume --in gemini --whole": "one of claude, codex",
      "resume claude-s": "ambiguous",
    };
    for (const [command, message] of Object.entries(refusals)) {
      const { code, out, err } = await world.run(command);
      assert.deepEqual([code > 0, out, world.files(/./, "state/resume")], [true, "", []]);
      includes(err, message);
    }
    const quote = PLATFORM === "windows" ? '"' : "'";
    const command = `claude ${quote}Continue from the carryover handoff.${quote}`;
    assert.deepEqual(await world.json("resume"), { session: newer, host: "claude", command });
    assert.deepEqual(await world.json("resume s1"), { session: older, host: "claude", command });
  },
);

for (const host of ["claude", "codex"]) {
  scenario(
    `--whole adds one redacted file of a stated size for ${host}, which is not stored again`,
    async (world) => {
      const talk = Array.from(
        { length: 40 },
        (_, n) => answer(`Answer ${n}. ${"Words. ".repeat(1500)}`),
      );
      const { older } = await twoTasks(world, `The token is ${SECRET}`, ...talk);
      const [before, entries] = [snapshot(world.home, [".carryover"]), world.entries()];
      const { hostSession, command } = await world.json(`resume s1 --in ${host} --whole`);
      const added = Object.entries(snapshot(world.home, [".carryover"]))
        .filter(([path, text]) => !path.endsWith("/") && before[path] !== text);
      assert.equal(added.length, 1);
      const path = `${world.home}/${added[0][0]}`;
      includes(path + command, `${hostSession}.jsonl`, `resume ${hostSession} `);
      includes(
        read(path),
        TASK,
        RULE,
        "Answer 39.",
        "[Ran: make test → failed: error: no header]",
        "Left out here",
        older,
      );
      excludes(read(path), SECRET, "Answer 3.");
      // Codex keeps each message twice.
      assert.ok(byteLength(read(path)) < (host === "codex" ? 2 : 1) * 210 * 1024);
      await world.ok("import");
      await world.hook("stop", host, { session_id: hostSession, transcript_path: path });
      assert.deepEqual(world.entries(), entries);
    },
  );
}

scenario("--whole refuses a teammate's session", async (world) => {
  await twoTasks(world);
  const [path] = world.files(/claude-s1\.jsonl$/);
  write(path, read(path).replace('"type":"session"', '"type":"session","author":"Teammate"'));
  includes((await world.run("resume s1 --whole")).err, "only your own sessions");
  includes((await world.run("resume s1")).err, "teammate Teammate's");
  assert.deepEqual(snapshot(world.home, [".carryover"]), {});
});

scenario(
  "in remote mode git is asked here, and resume works from the server's sessions",
  async (world, another) => {
    const host = another();
    const { url } = await startServer(host);
    world.configure(`mode: remote\nurl: ${url}\n`);
    const { story, older } = await twoTasks(world);
    await story.session(["Round the refunds half up", fail("make test", "error: off")], {
      gitBranch: "refunds",
    });
    for (
      const line of [
        "switch -qc refunds",
        "commit -q --allow-empty -m Round",
        "switch -q main",
        "merge -q refunds",
      ]
    ) {
      await world.git(story.cwd, ...line.split(" "));
    }
    write(`${story.cwd}/notes.txt`, "");
    includes(
      await world.context("session-start", { session_id: "a" }),
      "Round the refunds",
      "merged into main",
    );
    includes(
      await world.context("prompt", { session_id: "a", prompt: "continue" }),
      "untracked: notes.txt",
    );
    includes(await world.ok("handoff --session s1"), TASK, "untracked: notes.txt");
    const { sessions } = await world.json("sessions --active");
    assert.deepEqual(sessions.map(({ id, looseEnds }) => [id, looseEnds]), [["claude-a", [
      "interrupted",
    ]]]);
    assert.equal((await world.json("resume invoices --whole")).session, older);
    includes(await world.context("session-start", { session_id: "b" }), `User: ${RULE}`);
    world.configure(`mode: remote\nurl: ${url}\ncapture: off\n`);
    includes(await world.ok("handoff"), "Git's state is left out: capture is off");
    excludes(host.stored(), "notes.txt");
  },
);

scenario(
  "a fork that is imported in remote mode keeps its parent's task",
  async (world, another) => {
    world.configure(`mode: remote\nurl: ${(await startServer(another())).url}\n`);
    const cwd = await world.repo();
    for (const [n, message] of [TASK, "Fix the login redirect loop", "go on"].entries()) {
      const timestamp = new Date(Date.now() - (9 - n) * 60_000).toISOString();
      const header = { id: `t${n}`, cwd, ...n === 2 && { forked_from_id: "t0", history_base: {} } };
      const records = [["session_meta", header], ["event_msg", { type: "user_message", message }]];
      const lines = records.map(([type, payload]) =>
        `${JSON.stringify({ timestamp, type, payload })}\n`
      );
      write(`${world.home}/.codex/sessions/rollout-${n}.jsonl`, lines.join(""));
    }
    await world.ok("import");
    const { session, task } = (await world.json("handoff")).handoff;
    assert.deepEqual([session, task], ["codex-t2", TASK]);
  },
);

scenario("a weak match is not picked, and everyday words still find the work", async (world) => {
  const { story, older, newer } = await twoTasks(world);
  const farApart = `One retry was needed. ${"Another step passed. ".repeat(15)}No backfill ran.`;
  await story.session(["Tidy the footer", answer("I will retry"), answer(farApart)]);
  const { code, out, err } = await world.run("resume pdf export --in codex");
  assert.deepEqual([code > 0, out, world.files(/./, "state/resume")], [true, "", []]);
  includes(err, "nothing was picked", `${older} (${TASK})`);
  for (const wanted of ["backfill retry", "fix pdf export", "pdf-export", "login invoices"]) {
    await assert.rejects(story.call("resume", { wanted }), /nothing was picked/, wanted);
  }
  const matches = {
    "exporting invoices": older,
    "the csv work from last month": older,
    "csv export button": older,
    "invoice rows": older,
    "that login bug": newer,
    "redirects": newer,
  };
  for (const [wanted, session] of Object.entries(matches)) {
    assert.equal((await story.call("resume", { wanted })).session, session, wanted);
  }
});

scenario("--cancel gives the next session the usual brief", async (world) => {
  const { older, newer } = await twoTasks(world);
  await world.ok("resume s1");
  includes((await world.run("resume s1 --cancel")).err, "--cancel takes no");
  includes(await world.ok("resume --cancel"), `no longer carries on ${older}`);
  includes(await world.context("session-start", {}), `[${newer}]`);
  assert.deepEqual(await world.json("resume --cancel"), { cancelled: null });
});

for (const host of ["claude", "codex"]) {
  scenario(
    `doctor counts a --whole copy as a session only once ${host} has run it`,
    async (world) => {
      await twoTasks(world);
      await world.install(host);
      const { hostSession } = await world.json(`resume s1 --in ${host} --whole`);
      const report = async () => (await world.run("doctor --json")).out;
      includes(await report(), "not checked yet, because no session has run");
      const name = Object.keys(snapshot(world.home, [".carryover"])).find((path) =>
        path.endsWith(`${hostSession}.jsonl`)
      );
      const path = `${world.home}/${name}`;
      const timestamp = new Date().toISOString();
      const turn = host === "claude"
        ? [{ type: "user", uuid: "u", timestamp, message: { role: "user", content: "Go on" } }]
        : [{ type: "task_started", turn_id: "own" }, { type: "user_message", message: "Go on" }]
          .map((payload) => ({ timestamp, type: "event_msg", payload }));
      write(path, read(path) + turn.map((record) => `${JSON.stringify(record)}\n`).join(""));
      includes(await report(), "never fired since install");
    },
  );
}
