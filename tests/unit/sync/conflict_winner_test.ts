/** Which of two conflicting versions keeps the record's name. The other becomes a conflict copy. */
import assert from "node:assert/strict";
import { emptyRemote, teammate } from "../../support/team.ts";
import { read, scenario } from "../../support/world.ts";

const version = (day, body, fields = "") =>
  `---\ntitle: Deploys\n${fields}created: 2026-01-01T00:00:00.000Z\nupdated: 2026-01-0${day}T00:00:00.000Z\n---\n\n${body}\n`;

const CRITICAL = "severity: critical\n";

/** By record name: the version that keeps the name, and the version that loses it. */
const CONFLICTS = {
  // Swapping the bodies changes the hashes, which must only break a tie.
  "newer": [version(3, "Friday"), version(2, "Monday")],
  "newer-swapped": [version(3, "Monday"), version(2, "Friday")],
  "critical": [version(2, "Friday", CRITICAL), version(3, "Monday")],
  "stopping": [version(2, "Friday", "stop: true\n"), version(3, "Monday")],
  "both-critical": [version(3, "Friday", CRITICAL), version(2, "Monday", CRITICAL)],
  "critical-by-agent": [version(3, "Friday"), version(2, "Monday", `${CRITICAL}origin: agent\n`)],
};

for (const order of ["first", "second"]) {
  scenario(
    `a person's critical trap keeps the name, or else the newer version, when it syncs ${order}`,
    async (world, another) => {
      const remote = await emptyRemote(world);
      const [winner, loser] = [await teammate(world), await teammate(another())];
      for (const [name, [winning, losing]] of Object.entries(CONFLICTS)) {
        winner.type(`trap/${name}`, winning);
        loser.type(`trap/${name}`, losing);
      }
      const [first, second] = order === "first" ? [winner, loser] : [loser, winner];
      for (const machine of [first, second, first]) await machine.sync(remote);
      for (const machine of [winner, loser]) {
        const textsOf = (pattern) => machine.world.files(new RegExp(`/trap/${pattern}`)).map(read);
        for (const [name, versions] of Object.entries(CONFLICTS)) {
          const found = [...textsOf(`${name}\\.md$`), ...textsOf(`${name}\\W+conflict`)];
          assert.deepEqual(found, versions, name);
        }
      }
    },
  );
}
