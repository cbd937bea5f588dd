import assert from "node:assert/strict";
import { unzipSync } from "fflate";
import { parse } from "yaml";
import { toolCallInput } from "../../scripts/build/mcp_input.ts";
import { packRelease } from "../../scripts/release/archives.ts";
import { renderManifests, repositoryFrom } from "../../scripts/release/manifests.ts";
import { TARGETS } from "../../scripts/release/targets.ts";
import { walkFiles } from "../../src/system/files.ts";
import { decode } from "../../src/system/text.ts";
import { VERSION } from "../../src/system/version.ts";
import { writableByOthers } from "../support/main_job.ts";
import { ARCHIVE, must, RELEASE, tool } from "../support/tools.ts";
import { excludes, includes, read, readJson, ROOT, scenario, write } from "../support/world.ts";

/** As much of Homebrew as the formula uses. It prints what is declared, and may install and test. */
const BREW = `
require "fileutils"; require "pathname"
class Pathname
  def install(files) = (mkpath; (files.is_a?(Hash) ? files : { files => File.basename(files) }).each { |from, to| FileUtils.cp(from, self / to, preserve: true) })
end
module OS; %w[mac linux].each { |name| define_singleton_method("#{name}?") { ARGV[1] == name } }; end
module Hardware; module CPU; %w[arm intel].each { |name| define_singleton_method("#{name}?") { ARGV[2] == name } }; end; end
class Formula
  %i[desc homepage license url sha256].each { |name| define_singleton_method(name) { |value| puts "#{name} #{value}" } }
  %i[bin doc bash_completion zsh_completion fish_completion].each { |name| define_method(name) { Pathname(ENV["HOME"]) / name.to_s } }
  def self.version(value) = define_method(:version) { value }
  def self.test(&block) = define_method(:run_test, &block)
  def system(*args) = super(*args.map(&:to_s), exception: true)
  def shell_output(command) = %x(#{command})
  def assert_match(part, text) = text.include?(part) ? puts("matched #{part}") : abort("no #{part} in #{text}")
end
load ARGV[0]
Carryover.new.then { |formula| formula.install; formula.run_test } if ARGV[3]
`;

scenario(
  "the compat release has true checksums, a full archive, and a formula whose test passes",
  async (world) => {
    includes(
      await must(world, "sha256sum", ["-c", "SHA256SUMS"], { cwd: RELEASE }),
      `${ARCHIVE}: OK`,
      ".mcpb: OK",
    );
    const sums = new Map(
      read(`${RELEASE}/SHA256SUMS`).trim().split("\n").map((line) => line.split("  ").reverse()),
    );
    await must(world, "tar", ["-xpzf", `${RELEASE}/${ARCHIVE}`, "-C", world.root]);
    for (const folder of [RELEASE, world.root]) {
      assert.equal(await writableByOthers(world, folder), "");
    }
    includes(read(`${world.root}/LICENSE`), "MIT");
    includes(
      read(`${world.root}/THIRD-PARTY-NOTICES.txt`),
      "Deno runtime",
      "commander",
      "node-sqlite3-wasm",
      "@modelcontextprotocol/server",
      "Dr Martin Porter",
      "List of all licenses for module and all third party languages",
    );
    excludes(read(`${world.root}/carryover`), ROOT);
    const brewed = await must(world, tool("ruby"), [
      write(`${world.root}/brew.rb`, BREW),
      `${RELEASE}/carryover.rb`,
      ..."linux intel install".split(" "),
    ], { cwd: world.root });
    const downloads = `https://example.com/team/carryover/releases/download/v${VERSION}`;
    includes(
      brewed,
      `url ${downloads}/${ARCHIVE}\nsha256 ${sums.get(ARCHIVE)}`,
      `matched ${VERSION}`,
      "matched global-fact-brewed",
    );
    const { name, description, version, packages: [{ identifier, fileSha256 }] } = readJson(
      `${RELEASE}/server.json`,
    );
    assert.deepEqual([name, version, description.length <= 100], [
      "com.example/carryover",
      VERSION,
      true,
    ]);
    assert.equal(fileSha256, sums.get(identifier.slice(downloads.length + 1)));
  },
);

/** Unpacks an MCP bundle, without its modes, and gives its command as a client would start it. */
function unpackBundle(world, path, platform) {
  const folder = `${world.root}/un packed`;
  for (const [name, bytes] of Object.entries(unzipSync(Deno.readFileSync(path)))) {
    write(`${folder}/${name}`, bytes);
  }
  const { server: { mcp_config: config }, compatibility } = readJson(`${folder}/manifest.json`);
  assert.ok(compatibility.platforms.includes(platform));
  const { command, args } = { ...config, ...config.platform_overrides[platform] };
  return [command, ...args].map((word) => word.replace("${__dirname}", folder));
}

scenario("the MCP bundle starts the server", async (world) => {
  await world.repo();
  const [command, ...args] = unpackBundle(world, `${RELEASE}/carryover-${VERSION}.mcpb`, "linux");
  const input = toolCallInput("test", "brief", {});
  includes(await must(world, command, args, { input }), "Project shop");
});

scenario("every target is packed, and each manifest leads a system to its own", async (world) => {
  const release = await packRelease(world.root, TARGETS, (output, { name }) => {
    Deno.chmodSync(write(output, `#!/bin/sh\necho ${name}`), 0o777);
    return Promise.resolve({ inputs: [] });
  });
  const files = renderManifests(
    release,
    repositoryFrom({ CARRYOVER_REPOSITORY: "https://github.com/owner/carryover" }),
  );
  excludes(Object.values(files).join(), "{{");
  const { name, packages } = JSON.parse(files["server.json"]);
  assert.deepEqual([name, packages.length], ["io.github.owner/carryover", 1]);
  const archiveOf = (name) => release.archives.find(({ target }) => target.name === name).archive;
  const bundle = `${world.root}/${release.mcpBundle.name}`;

  const windows = `${world.root}/${archiveOf("windows-x64").name}`;
  const { architecture, bin, checkver, autoupdate } = JSON.parse(files["carryover.json"]);
  includes(decode(unzipSync(Deno.readFileSync(windows))[bin]), "windows-x64");
  includes(await must(world, "sha256sum", [windows]), architecture["64bit"].hash);
  assert.equal(
    autoupdate.architecture["64bit"].url.replaceAll("$version", VERSION),
    architecture["64bit"].url,
  );
  assert.deepEqual(checkver, { github: "https://github.com/owner/carryover" });
  includes(read(unpackBundle(world, bundle, "win32")[0]), "windows-x64");

  const brew = [
    write(`${world.root}/brew.rb`, BREW),
    write(`${world.root}/carryover.rb`, files["carryover.rb"]),
  ];
  const systems = {
    "linux-x64": "linux intel Linux x86_64",
    "linux-arm64": "linux arm Linux aarch64",
    "macos-x64": "mac intel Darwin x86_64",
    "macos-arm64": "mac arm Darwin arm64",
  };
  for (const [target, words] of Object.entries(systems)) {
    const [os, cpu, system, machine] = words.split(" ");
    const { name, sha256 } = archiveOf(target);
    includes(await must(world, tool("ruby"), [...brew, os, cpu]), `${name}\nsha256 ${sha256}`);
    includes(
      await must(world, "tar", ["-tvf", `${world.root}/${name}`, "carryover"]),
      "-rwxr-xr-x",
    );
    const uname = `#!/bin/sh\n[ "$1" = -s ] && echo ${system} || echo ${machine}`;
    write(`${world.root}/bin/uname`, uname, { mode: 0o755 });
    const [command, ...args] = unpackBundle(world, bundle, system.toLowerCase());
    const env = { PATH: `${world.root}/bin:${world.env.PATH}` };
    assert.equal(await must(world, command, args, { env }), `${target}\n`);
  }
});

Deno.test("the release workflow starts every target before it publishes", () => {
  const { start, publish } = parse(read(`${ROOT}/.github/workflows/release.yml`)).jobs;
  const started = start.strategy.matrix.include.map(({ target }) => target);
  assert.deepEqual(started, TARGETS.map(({ name }) => name));
  assert.ok(publish.needs.includes("start"));
});

scenario("the workflows pass actionlint", async (world) => {
  const workflows = [...walkFiles(`${ROOT}/.github/workflows`)];
  assert.equal(workflows.length, 3);
  assert.equal(await must(world, tool("actionlint"), workflows, { cwd: ROOT }), "");
});
