/** A hook does not rebuild the prefilter's word lists after it syncs, so a purge must delete them. */
import { startServer } from "../../support/mcp.ts";
import { excludes, includes, read, scenario } from "../../support/world.ts";

scenario("a purge that a hook receives leaves no word in the lists", async (world, another) => {
  const server = await startServer(another());
  const teammate = another();
  for (const machine of [world, teammate]) {
    await machine.repo("shop", "https://example.com/team/shop.git");
    machine.configure(`mode: hybrid\nurl: ${server.url}\n`);
  }
  const id = await teammate.remember("trap", "Mind this", "It bites", "--command", "pnpm quokka");
  await teammate.ok("sync");
  await world.ok("sync");
  includes(world.files(/_triggers/, "state/cache").map(read).join(), "quokka");
  await teammate.ok(["forget", id, "--purge"]);
  await teammate.ok("sync");
  await world.context("session-start", { session_id: "next" });
  excludes(world.stored(), "quokka");
});
