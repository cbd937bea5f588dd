import assert from "node:assert/strict";
import { checkoutNotePath, readCheckoutNote } from "../../../src/projects/checkout_note.ts";
import { storedProject } from "../../../src/projects/projects.ts";
import { inProcess } from "../../support/in_process.ts";
import { scenario } from "../../support/world.ts";

scenario("the example in the comment on examine holds", async (world) => {
  const env = world.environment("linux");
  const noteAfterRemembering = async (cwd, title) => {
    await inProcess(world, { cwd }).remember("trap", title, `About ${title}`);
    return readCheckoutNote(checkoutNotePath(env, cwd));
  };
  const [store, blog] = [`${world.root}/store`, `${world.root}/blog`];
  const shop = await world.repo("shop");
  const { id, root, commit } = await noteAfterRemembering(shop, "prices");
  assert.match(id, /^repo-/);
  assert.equal(root, commit);

  Deno.renameSync(shop, store);
  assert.equal((await noteAfterRemembering(store, "stock")).id, id);

  await world.git(store, "remote", "add", "origin", "https://github.com/team/shop");
  assert.equal((await noteAfterRemembering(store, "orders")).id, id);
  assert.deepEqual(storedProject(env, id).remotes, ["github.com/team/shop"]);

  await world.git(world.root, "clone", "-q", store, blog);
  await world.git(blog, "remote", "remove", "origin");
  const clone = await noteAfterRemembering(blog, "posts");
  assert.notEqual(clone.id, id);
  assert.match(clone.root, new RegExp(`^${commit}-.`));
  assert.deepEqual(clone.apart.ids, [id]);
});
