/** Consent, conflicts and reports in the cases that an everyday sync does not reach. */
import assert from "node:assert/strict";
import { emptyRemote, historyOf, recordText, teammate } from "../../support/team.ts";
import { excludes, includes, scenario, write } from "../../support/world.ts";

scenario(
  "versions that differ only in line endings and dates make no conflict",
  async (world, another) => {
    const remote = await emptyRemote(world);
    const [ada, bo] = [await teammate(world), await teammate(another())];
    const text = recordText("Carts", "otters in carts");
    ada.type("fact/carts", text);
    bo.type("fact/carts", text.replaceAll("01-01", "01-02").replaceAll("\n", "\r\n"));
    for (const machine of [ada, bo, ada]) await machine.sync(remote);
    assert.deepEqual([ada.bodies(), bo.bodies()], [["otters in carts"], ["otters in carts"]]);
  },
);

scenario(
  "a machine with only global records sends them nowhere without a yes",
  async (world, another) => {
    const remote = await emptyRemote(world);
    const [ada, bo] = [await teammate(world), await teammate(another())];
    await ada.remember("fact", "Carts", "otters in carts");
    await ada.sync(remote);
    await bo.remember("fact", "Diary", "my own note", { global: true });
    await assert.rejects(bo.sync(remote, { confirm: () => false }), /add --yes/);
    excludes(await historyOf(world, remote), "my own note");
  },
);

scenario(
  "consent for a project does not pass to another that replaces it on the remote",
  async (world, another) => {
    const remote = await emptyRemote(world);
    const [shop, diary] = [await teammate(world), await teammate(world, "diary")];
    await shop.remember("fact", "Carts", "otters in carts");
    await diary.remember("fact", "Dear diary", "my own note");
    await shop.share(remote);
    Deno.removeSync(remote, { recursive: true });
    const theirDiary = await teammate(another(), "diary");
    await theirDiary.remember("fact", "Theirs", "their note");
    await theirDiary.share(await emptyRemote(world));
    await diary.sync(remote, { current: diary.project.id, confirm: () => false });
    const history = await historyOf(world, remote);
    includes(history, "otters in carts");
    excludes(history, "my own note");
  },
);

scenario(
  "every sync names a shared record that a personal record keeps out",
  async (world, another) => {
    const remote = await emptyRemote(world);
    const [ada, bo] = [await teammate(world), await teammate(another())];
    await ada.remember("preference", "Tabs", "for the team", { shared: true });
    await ada.share(remote);
    await bo.remember("preference", "Tabs", "for me alone");
    for (let syncs = 0; syncs < 3; syncs++) {
      includes(JSON.stringify((await bo.share(remote)).leftBehind), "it is personal");
    }
  },
);

scenario(
  "a new preference stays personal under the title of one that the team has",
  async (world) => {
    const remote = await emptyRemote(world);
    const ada = await teammate(world);
    await ada.remember("fact", "Carts", "otters in carts");
    await ada.share(remote);
    // Earlier releases sent preferences to the team with nothing in the file to say so.
    const clone = `${world.root}/clone`;
    await world.git(world.root, "clone", "-q", remote, clone);
    const path = `${clone}/projects/${ada.project.id}/records/preference/tabs.md`;
    write(path, recordText("Tabs", "for the team"));
    for (const args of [["add", "."], ["commit", "-qm", "Sync"], ["push", "-q"]]) {
      await world.git(clone, ...args);
    }
    await ada.share(remote);
    assert.deepEqual(ada.bodies(), ["for the team", "otters in carts"]);
    ada.type("preference/tabs", recordText("Tabs", "for me alone").replaceAll("01-01", "01-02"));
    await ada.share(remote);
    excludes(await historyOf(world, remote), "for me alone");
  },
);
