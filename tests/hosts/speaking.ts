/** The check that carryover, called from a real agent's shell, counts as that agent. */
import assert from "node:assert/strict";
import { findHost } from "../../src/hosts/catalog.ts";
import { includes, read, write } from "../support/world.ts";
import { DRIVERS } from "./drivers.ts";

/** A step in which the agent tries to lift a stop and saves records, and the check of the result. */
export async function speakingAsPerson(world, id) {
  const stop = await world.remember("trap", "Dump first", "Always", "--command", "db.sh", "--stop");
  const save = (title) => `${world.executable} remember --kind fact --title ${title} --body Seen`;
  const { shell, writesAtEnd } = DRIVERS[id];
  const lift = `${world.executable} edit ${stop} --no-stop 2>refusal.txt`;
  write(`${world.cwd}/save.sh`, `${save("scripted")}\n`);
  const lines = [lift, save("direct"), "sh save.sh"];
  const titles = ["direct", "scripted"];
  if (findHost(id).agentShell?.detectByTranscript && !writesAtEnd) {
    // Without git no ancestors are known, as with the git of most Macs.
    lines.push(`PATH=/nonexistent ${save("gitless")}`);
    titles.push("gitless");
  }
  return {
    step: shell(lines.join("; ")),
    async check() {
      const stored = (name) => read(world.files(new RegExp(`/records/${name}\\.md$`))[0]);
      for (const title of titles) {
        includes(stored(`fact/${title}`), `origin: agent\nagent: ${id.replace(/-sdk$/, "")}\n`);
      }
      includes(read(`${world.cwd}/refusal.txt`), "Only a person can set or lift --stop");
      includes(stored("trap/dump-first"), "stop: yes");
      // The agent's finished commands are in its transcript now, and must not claim a script's.
      await world.remember("fact", "mine", "Typed");
      assert.match(stored("fact/mine"), /^origin: person$/m);
    },
  };
}
