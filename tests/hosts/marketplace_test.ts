/** This repository as a marketplace, and its plugin as each real host installs it. */
import assert from "node:assert/strict";
import { spokenIn } from "../support/samples.ts";
import { excludes, includes, occurrences, read, ROOT, snapshot, write } from "../support/world.ts";
import { DRIVERS, hostScenario } from "./drivers.ts";

const TRAP = "Never run the seed script twice";

/** A call of our `status` tool, on the plugin's server or on the one that `install` gives. */
const STATUS = {
  claude: (isPlugins) => ({
    tool: `mcp__${isPlugins ? "plugin_carryover_" : ""}carryover__status`,
    input: {},
  }),
  codex: () => ({ tool: "exec", input: "text(await tools.mcp__carryover__status({}))" }),
};

/** Installs from a copy of what the repository holds, in a folder with an awkward name. */
async function addPlugin(world, id, model) {
  const marketplace = `${world.root}/the market`;
  for (const folder of [".claude-plugin", "plugins"]) {
    for (const name of Object.keys(snapshot(`${ROOT}/${folder}`))) {
      const path = `${folder}/${name}`;
      if (!name.endsWith("/")) write(`${marketplace}/${path}`, read(`${ROOT}/${path}`));
    }
  }
  for (const [command, ...args] of DRIVERS[id].plugin(world, marketplace)) {
    const { code, out, err } = await world.exec(command, args, { env: DRIVERS[id].env(model.url) });
    assert.equal(code, 0, out + err);
    excludes(out.toLowerCase(), "warning");
  }
}

/** The different names under which a request offers our `remember`. */
const rememberTools = (request) => [...new Set(request.match(/mcp__\w*carryover__remember/g))];

async function findings(world) {
  const { checks } = JSON.parse((await world.run("doctor --json")).out);
  return checks.filter(({ status }) => status !== "ok").map(({ id, status }) => `${id} ${status}`);
}

for (const [id, status] of Object.entries(STATUS)) {
  hostScenario(
    `${id}: the plugin briefs, captures and serves, and beside an install does nothing twice`,
    [id],
    async (world, { session, install, model }) => {
      const { approve } = DRIVERS[id];
      await addPlugin(world, id, model);
      await world.remember("trap", "Seeding", TRAP);
      assert.deepEqual(await findings(world), approve ? [`${id}.plugin fail`] : []);
      await approve?.(world);
      const said = [];
      const { project } = await world.json("status");
      const isOnce = async (prompt, isPlugins) => {
        const flags = id === "codex" ? ["--trust"] : [];
        const { requests } = await session(id, prompt, [status(isPlugins)], { flags });
        includes(requests[1], `Bound to project ${project.id}`);
        assert.equal(occurrences(requests.at(-1), TRAP), 1, prompt);
        assert.equal(
          rememberTools(requests.at(-1)).length,
          1,
          `${prompt}: ${rememberTools(requests.at(-1))}`,
        );
        assert.ok(occurrences(requests.at(-1), "Project memory shared by all coding agents") <= 1);
        said.push(prompt, "Done.");
        assert.deepEqual(spokenIn(world.entries().toSorted((a, b) => a.at - b.at)), said);
        return requests;
      };

      const requests = await isOnce("With the plugin alone", true);
      includes(requests[0], "carryover:carryover-memory");
      if (id === "codex") {
        const input =
          'text(await tools.mcp__carryover__remember({ kind: "fact", title: "Tabs", body: "Indent with tabs" }))';
        const saving = await session(id, "Save this", [{ tool: "exec", input }], {
          flags: ["--trust"],
        });
        includes(saving.requests[1], "Saved fact-tabs");
        said.push("Save this", "Done.");
      }
      includes(read(`${world.store}/bin/carryover-hook`), world.executable);
      assert.deepEqual(await findings(world), []);
      assert.ok((await world.json("hosts")).hosts.find((host) => host.id === id).plugin);

      await install();
      await isOnce("With an install in the home folder");
      assert.deepEqual(await findings(world), [`${id}.plugin warn`]);
      await world.uninstall(id);
      await isOnce("With the plugin alone again", true);
      await install("local");
      await isOnce("With an install in the project");
      assert.deepEqual(world.journal().filter(({ error }) => error), []);
    },
  );

  hostScenario(
    `${id}: without the executable, the plugin says once how to get it`,
    [id],
    async (world, { session, model }) => {
      await addPlugin(world, id, model);
      await DRIVERS[id].approve?.(world);
      Deno.removeSync(world.executable);
      const notices = async () => {
        const { out, requests } = await session(id, "Hello", [{ text: "Still here." }]);
        includes(out, "Still here.");
        return occurrences(requests[0], "needs the carryover executable");
      };
      assert.deepEqual([await notices(), await notices()], [1, 0]);
    },
  );
}
