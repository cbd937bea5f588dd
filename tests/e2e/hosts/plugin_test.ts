/** Plugins, called as their hosts' documentation says. Amp cannot be run without an account. */
import assert from "node:assert/strict";
import { findingsIn } from "../../support/samples.ts";
import { excludes, includes, posixScenario, write } from "../../support/world.ts";

const DRIVER = `
const handlers = {};
(await import(Deno.args[0])).default({
  on: (name, handler) => handlers[name] = handler,
  system: { workspaceRoot: new URL("file://" + Deno.args[1]) },
});
const thread = { id: "T-1" };
const first = await handlers["agent.start"]({ thread, id: 1, message: "add a cart" });
await handlers["agent.end"]({ thread, id: 1, messages: [
  { role: "assistant", id: 4, content: [{ type: "tool_use", id: "t", name: "Bash", input: { cmd: "make test" } }] },
  { role: "user", id: 5, content: [{ type: "tool_result", toolUseID: "t", status: "done", output: { exitCode: 2, output: "error: no cart" } }] },
  { role: "assistant", id: 6, content: ["build", "serve"].map((id) => ({ type: "tool_use", id, name: "Bash", input: { cmd: "make " + id } })) },
  { role: "user", id: 7, content: [
    { type: "tool_result", toolUseID: "build", status: "done", output: { exitCode: 0, output: "" } },
    { type: "tool_result", toolUseID: "serve", status: "done", output: { output: "", running: true } },
  ] },
  { role: "assistant", id: 2, content: [{ type: "text", text: "Added it." }] },
] });
console.log(JSON.stringify([first, await handlers["agent.start"]({ thread, id: 3, message: "thanks" })]));
`;

posixScenario(
  "Amp's plugin briefs a thread once, captures its turns, and is silent without the bridge",
  async (world) => {
    await world.repo();
    await world.remember("trap", "Cents", "Totals are integers");
    await world.install("amp");
    const args = [
      "run",
      "-A",
      "--no-config",
      write(`${world.root}/driver.js`, DRIVER),
      `${world.home}/.config/amp/plugins/carryover.ts`,
      world.cwd,
    ];
    const drive = async () =>
      JSON.parse(
        (await world.exec(Deno.execPath(), args, { cwd: `${world.home}/.config/amp/plugins` })).out,
      );
    const [first, second] = await drive();
    includes(first.message.content, "Totals are integers");
    assert.deepEqual(second, {});
    assert.deepEqual(world.said(), ["add a cart", "error: no cart", "Added it.", "thanks"]);
    const { passed, unknown } = findingsIn(world.entries());
    assert.deepEqual([passed, unknown], [["make build"], ["make serve"]]);
    Deno.removeSync(`${world.store}/bin/carryover-hook`);
    assert.deepEqual(await drive(), [{}, {}]);
  },
);

/** The real opencode runs in `test:hosts`. It cannot be made to undo or to fork there. */
const OPENCODE_DRIVER = `
const message = (id, role, created, ...parts) => ({ info: { id, role, time: { created } }, parts });
const says = (id, role, created, text) => message(id, role, created, { id: "p" + id, type: "text", text });
const now = Date.now();
const data = [says("copy", "user", now - 9, "A copy from the parent")];
const session = {
  messages: async () => ({ data }),
  get: async () => ({ data: { title: "Cart work", time: { created: now - 5 } } }),
};
const hooks = await (await import(Deno.args[0])).Carryover({ client: { session }, directory: Deno.cwd() });
const emit = (type, more) => hooks.event({ event: { type, properties: { sessionID: "s", ...more } } });
const ask = async (id, at, text) => {
  data.push(says(id, "user", at, text));
  await hooks["chat.message"]({ sessionID: "s" }, { message: data.at(-1).info, parts: [...data.at(-1).parts] });
};
await ask("a", now, "Add a cart to the shop");
await ask("b", now + 1, "Never show the prices");
await emit("message.removed", { messageID: data.pop().info.id });
await ask("c", now + 2, "Always keep the totals in cents");
const state = { status: "completed", input: { command: "make test" }, metadata: { exit: 2, output: "error: no cart" } };
data.push(message("d", "assistant", now + 3, { id: "pd", type: "tool", tool: "bash", callID: "t", state }));
await emit("session.idle");
await hooks.dispose();
`;

posixScenario(
  "opencode's plugin hands on a title and an error, and no copied or undone turn",
  async (world) => {
    await world.repo();
    await world.install("opencode");
    const plugin = `${world.home}/.config/opencode/plugins/carryover.js`;
    const driver = write(`${world.root}/driver.js`, OPENCODE_DRIVER);
    await world.exec(Deno.execPath(), ["run", "-A", "--no-config", driver, plugin]);
    const brief = await world.ok("brief");
    includes(brief, "Cart work", "Add a cart to the shop", "totals in cents", "error: no cart");
    excludes(brief, "A copy", "the prices");
  },
);
