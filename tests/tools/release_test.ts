import assert from "node:assert/strict";
import { unzipSync } from "fflate";
import { pack } from "../../scripts/release/archives.ts";
import { manifests, repositoryFrom } from "../../scripts/release/manifests.ts";
import { TARGETS } from "../../scripts/release/targets.ts";
import { walkFiles } from "../../src/system/files.ts";
import { decode } from "../../src/system/text.ts";
import { VERSION } from "../../src/system/version.ts";
import { ARCHIVE, must, RELEASE, tool } from "../support/tools.ts";
import { excludes, includes, read, readJson, ROOT, scenario, write } from "../support/world.ts";

/** As much of Homebrew as the formula uses. It prints what is declared, installs, and runs the test block. */
const BREW = `
require "fileutils"; require "pathname"
class Pathname
  def install(files) = (mkpath; (files.is_a?(Hash) ? files : { files => File.basename(files) }).each { |from, to| FileUtils.cp(from, self / to, preserve: true) })
end
class Formula
  %i[desc homepage license url sha256].each { |name| define_singleton_method(name) { |value| puts "#{name} #{value}" } }
  %i[on_linux on_macos on_arm on_intel].each { |name| define_singleton_method(name) { |&block| puts name; block.call } }
  %i[bin doc bash_completion zsh_completion fish_completion].each { |name| define_method(name) { Pathname(ENV["HOME"]) / name.to_s } }
  def self.version(value) = define_method(:version) { value }
  def self.test(&block) = define_method(:run_test, &block)
  def system(*args) = super(*args.map(&:to_s), exception: true)
  def shell_output(command) = %x(#{command})
  def assert_match(part, text) = text.include?(part) ? puts("matched #{part}") : abort("no #{part} in #{text}")
end
load ARGV[0]
Carryover.new.then { |formula| formula.install; formula.run_test }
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
    await must(world, "tar", ["-xzf", `${RELEASE}/${ARCHIVE}`, "-C", world.root]);
    includes(read(`${world.root}/LICENSE`), "MIT");
    includes(
      read(`${world.root}/THIRD-PARTY-NOTICES.txt`),
      "Deno runtime",
      "commander",
      "node-sqlite3-wasm",
      "@modelcontextprotocol/server",
    );
    excludes(read(`${world.root}/carryover`), ROOT);
    const brewed = await must(world, tool("ruby"), [
      write(`${world.root}/brew.rb`, BREW),
      `${RELEASE}/carryover.rb`,
    ], { cwd: world.root });
    const downloads = `https://example.com/team/carryover/releases/download/v${VERSION}`;
    includes(
      brewed,
      `on_linux\non_intel\nurl ${downloads}/${ARCHIVE}\nsha256 ${sums.get(ARCHIVE)}`,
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

scenario(
  "every other target is packed, and named in its manifest with its own hash",
  async (world) => {
    const built = [];
    for (const target of TARGETS) {
      built.push(
        await pack(
          world.root,
          target,
          (output) => Promise.resolve({ inputs: [write(output, target.name)] }),
        ),
      );
    }
    const files = manifests(
      built,
      repositoryFrom({ CARRYOVER_REPOSITORY: "https://github.com/owner/carryover" }),
    );
    const [windows] = built.splice(4, 1);
    const { architecture, bin, checkver, autoupdate } = JSON.parse(files["carryover.json"]);
    assert.equal(
      decode(unzipSync(Deno.readFileSync(`${world.root}/${windows.archive.name}`))[bin]),
      "windows-x64",
    );
    includes(
      await must(world, "sha256sum", [`${world.root}/${windows.archive.name}`]),
      architecture["64bit"].hash,
    );
    assert.equal(
      autoupdate.architecture["64bit"].url.replaceAll("$version", VERSION),
      architecture["64bit"].url,
    );
    assert.deepEqual(checkver, { github: "https://github.com/owner/carryover" });
    includes(
      files["carryover.rb"],
      ...built.slice(0, 4).map(({ archive }) =>
        `${archive.name}"\n      sha256 "${archive.sha256}"`
      ),
    );
    await must(world, tool("ruby"), ["-c"], { input: files["carryover.rb"] });
    assert.equal(JSON.parse(files["server.json"]).name, "io.github.owner/carryover");
    excludes(Object.values(files).join(), "{{");
  },
);

scenario("the workflows pass actionlint", async (world) => {
  const workflows = [...walkFiles(`${ROOT}/.github/workflows`)];
  assert.equal(workflows.length, 3);
  assert.equal(await must(world, tool("actionlint"), workflows, { cwd: ROOT }), "");
});
