/** The checkpoint after a commit with the real jj. */
import assert from "node:assert/strict";
import { dirname } from "pathe";
import { agentAtWork, COMMIT_CHECKPOINT } from "../support/committing.ts";
import { inProcess } from "../support/in_process.ts";
import { JJ, must, NEW_GIT } from "../support/tools.ts";
import { scenario } from "../support/world.ts";

for (const colocation of ["--colocate", "--no-colocate"]) {
  scenario(`jj ${colocation}: a commit brings a checkpoint`, async (world) => {
    world.env.PATH = `${dirname(JJ)}:${dirname(NEW_GIT)}:${world.env.PATH}`;
    Object.assign(world.env, { JJ_USER: "test", JJ_EMAIL: "test@example.com" });
    const memory = inProcess(world);
    await must(world, JJ, ["git", "init", colocation]);
    const expected = {
      "jj commit --no-such-flag -m Cart": false,
      "jj commit -m Cart": true,
      "jj --quiet -R . ci -m Coupons": true,
      "jj new": false,
    };
    for (const [command, isCommit] of Object.entries(expected)) {
      const reply = await agentAtWork(world, "codex", memory.hook).run(command);
      assert.equal(reply.includes(COMMIT_CHECKPOINT), isCommit, command);
    }
  });
}
