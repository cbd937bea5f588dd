/** A server behind a private certificate authority. */
import assert from "node:assert/strict";
import { startServer } from "../support/mcp.ts";
import { SHOP } from "../support/team.ts";
import { must, onBothBuilds, tool } from "../support/tools.ts";
import { excludes, includes, makeWorld, read, write } from "../support/world.ts";

const VARIABLES = ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "DENO_CERT"];

/** Makes a key and a certificate, and gives their path without its extension. */
async function certify(world, name, ...flags) {
  const path = `${world.root}/${name}`;
  await must(world, tool("openssl"), [
    ..."req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(" "),
    ...["-subj", `/CN=${name}`, "-keyout", `${path}.key`, "-out", `${path}.pem`, ...flags],
  ]);
  return path;
}

onBothBuilds("each variable adds an authority, and a refusal names them", async (world) => {
  const [ours, other] = [await certify(world, "ours"), await certify(world, "other")];
  const leaf = await certify(
    world,
    "leaf",
    ...["-CA", `${ours}.pem`, "-CAkey", `${ours}.key`],
    ...["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"],
  );
  const host = makeWorld("server", world.root);
  const server = await startServer(host);
  const tls = { cert: read(`${leaf}.pem`), key: read(`${leaf}.key`) };
  const proxy = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {}, ...tls },
    async (request) =>
      fetch(`${server.url}/api`, {
        method: request.method,
        headers: { authorization: request.headers.get("authorization") },
        body: request.method === "POST" ? await request.text() : undefined,
      }),
  );
  try {
    await world.repo("shop", SHOP);
    await world.install("claude");
    world.configure(`mode: remote\nurl: https://127.0.0.1:${proxy.addr.port}\n`);
    const finding = async (id, env) =>
      JSON.parse((await world.run("doctor --json", { env })).out).checks.find((one) =>
        one.id === id
      );
    const refusal = await world.run("status");
    assert.equal(refusal.code, 1);
    includes(refusal.err, "certificate", ...VARIABLES);
    includes((await finding("server")).fix, ...VARIABLES);
    excludes((await finding("server")).fix, "config set url");

    for (const variable of VARIABLES) {
      const env = { [variable]: `${ours}.pem` };
      await world.ok(["remember", `Never unset ${variable}`], { env });
      includes(
        await world.hook("session-start", "claude", { session_id: variable }, { env }),
        variable,
      );
      assert.equal((await finding("server", env)).status, "ok");
    }

    const damaged = "-----BEGIN CERTIFICATE-----\nA\n-----END CERTIFICATE-----\n";
    const noCertificate = damaged.replace("\nA\n", "\nAAAA\n");
    const bundle = write(
      `${world.root}/bundle.pem`,
      `# Ours is last\n${damaged}${noCertificate}${read(`${other}.pem`)}${read(`${ours}.pem`)}`
        .replaceAll("\n", "\r\n"),
    );
    const missing = `${world.root}/missing.pem`;
    await world.ok("status", { env: { SSL_CERT_FILE: bundle } });
    for (const useless of [missing, `${other}.pem`]) {
      await world.ok("status", {
        env: { SSL_CERT_FILE: useless, NODE_EXTRA_CA_CERTS: `${ours}.pem` },
      });
    }
    const { code, err } = await world.run("status", {
      env: { SSL_CERT_FILE: missing, NODE_EXTRA_CA_CERTS: `${other}.pem` },
    });
    assert.equal(code, 1);
    includes(err, `SSL_CERT_FILE (${missing}) names no readable`, "other.pem) was read");
    world.configure(`mode: remote\nurl: https://localhost:${proxy.addr.port}\n`);
    const wrongName = await finding("server", { SSL_CERT_FILE: `${ours}.pem` });
    includes(wrongName.fix, "a host name that the certificate lists");
    await proxy.shutdown();
    excludes((await world.run("status")).err, ...VARIABLES);
  } finally {
    await proxy.shutdown();
    await server.stop();
  }
});
