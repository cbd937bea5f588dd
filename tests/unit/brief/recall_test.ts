/** Each signal that decides whether a prompt brings a record up. */
import assert from "node:assert/strict";
import { inProcess } from "../../support/in_process.ts";
import { scenario } from "../../support/world.ts";

const padding = (amount) => Array.from({ length: amount }, (_, at) => `filler${at}`).join(" ");

/** A test of which of the records, each a title and a body, each prompt brings up. */
function recalls(name, records, expected) {
  scenario(name, async (world) => {
    const memory = inProcess(world);
    for (const [title, body] of records) await memory.remember("fact", title, body);
    for (const [prompt, titles] of Object.entries(expected)) {
      const reply = await memory.hook("prompt", "claude", { prompt });
      const told = [...reply.matchAll(/\\n- ([^:]+):/g)].map(([, title]) => title);
      assert.deepEqual(told, titles, prompt);
    }
  });
}

recalls("everyday words are no evidence", [["Run the test to check the file", "Walrus"]], {
  "run the test and check the file": [],
  "walrus": [],
});

recalls("a word counts for more in the title than in the body", [["Walrus", "Narwhal"]], {
  "walrus": ["Walrus"],
  "narwhal": [],
});

recalls("words in a long body count for less", [
  ["Short", "walrus narwhal"],
  ["Long", `orca beluga ${padding(600)}`],
], { "walrus narwhal": ["Short"], "orca beluga": [] });

recalls("a word that many records hold counts for less", [
  ["Walrus", "x"],
  ...Array.from({ length: 12 }, (_, at) => [`Narwhal ${at + 100}`, "x"]),
], { "walrus": ["Walrus"], "narwhal": [] });

recalls("a long prompt needs more shared words than a short one", [["Walrus narwhal", "x"]], {
  "walrus narwhal": ["Walrus narwhal"],
  [`walrus narwhal ${padding(20)}`]: [],
});

recalls("one shared word is chance, unless the prompt says nothing else", [["Walrus", "x"]], {
  "walrus": ["Walrus"],
  "walrus narwhal": [],
});

recalls("a record far weaker than the best is left out", [
  ["Walrus narwhal orca beluga manatee", "x"],
  ["Walrus narwhal", "x"],
], {
  "walrus narwhal orca beluga manatee": ["Walrus narwhal orca beluga manatee"],
});
