/** A bundle file, plain or encrypted, as the other side of a sync. */
import { dirname } from "pathe";
import { Failure } from "../../system/errors.ts";
import {
  exists,
  readSlice,
  realPath,
  removeFile,
  statOf,
  writeAtomic,
} from "../../system/files.ts";
import { LIMITS } from "../../system/limits.ts";
import { decode } from "../../system/text.ts";
import type { GitPeer } from "./peers.ts";
import { BRANCH } from "./repository.ts";

export interface BundleOptions {
  encrypt?: boolean;
  /** Set when the environment holds a passphrase. No plain bundle is written then. */
  hasPassphrase?: boolean;
  /** `isNew` is set when it will be the file's passphrase, and cannot be checked against it. */
  passphrase?(isNew: boolean): Promise<string>;
}

const AGE_START = /^(?:age-encryption\.org\/|\s*-----BEGIN AGE ENCRYPTED FILE)/;
const BUNDLE_START = /^# v\d git bundle\n/;
const START_BYTES = 64;

function checkSize(path: string, size: number): void {
  if (size <= LIMITS.encryptedBundle) return;
  const limit = `${LIMITS.encryptedBundle} bytes, the limit for an encrypted bundle`;
  throw new Failure("REFUSED", `"${path}" is over ${limit}: use one for each project`);
}

/** Opens a bundle file. An encrypted one is decrypted at once, before anything else can change. */
export async function bundlePeer(path: string, options: BundleOptions): Promise<GitPeer> {
  const notOurs = new Failure(
    "REFUSED",
    `"${path}" is damaged, or is not a bundle of a carryover vault`,
  );
  const info = statOf(path);
  if (info && !info.isFile) throw new Failure("REFUSED", `"${path}" is not a file: name one in it`);
  if (!exists(dirname(path))) {
    throw new Failure("NOT_FOUND", `There is no folder "${dirname(path)}": is the drive mounted?`);
  }
  if (info?.size === 0) {
    const remedy = "copy the bundle there again, or delete the file to start a new one";
    throw new Failure("REFUSED", `"${path}" is empty, so it is no bundle: ${remedy}`);
  }
  let start = info && readSlice(path, 0, START_BYTES);
  const wasEncrypted = AGE_START.test(start ?? "");
  let plain: Uint8Array | undefined;
  let seal = (bytes: Uint8Array): Promise<Uint8Array> => Promise.resolve(bytes);
  if (start !== undefined && !wasEncrypted && !BUNDLE_START.test(start)) throw notOurs;
  if (start !== undefined && !wasEncrypted && options.hasPassphrase && !options.encrypt) {
    const remedy = "add --encrypt to put it under that passphrase, or unset the variable";
    throw new Failure(
      "REFUSED",
      `"${path}" is not encrypted, and CARRYOVER_PASSPHRASE is set: ${remedy}`,
    );
  }
  if (wasEncrypted || options.encrypt || options.hasPassphrase) {
    checkSize(path, info?.size ?? 0);
    const passphrase = await options.passphrase?.(!wasEncrypted);
    if (!passphrase) throw new Failure("USAGE", `"${path}" needs a passphrase`);
    const { decrypt, encrypt } = await import("./encryption.ts");
    if (wasEncrypted) plain = await decrypt(Deno.readFileSync(path), passphrase, path);
    if (plain) start = decode(plain.subarray(0, START_BYTES));
    seal = (bytes) => {
      checkSize(path, bytes.length * 1.001);
      return encrypt(bytes, passphrase);
    };
  }
  // Writing it back would destroy whatever it is.
  if (start !== undefined && !BUNDLE_START.test(start)) throw notOurs;
  return {
    name: path,
    key: realPath(path),
    hosted: false,
    hashes: [start?.includes("@object-format=sha256") ? "sha256" : "sha1"],
    outdated: options.encrypt && !wasEncrypted,
    async fetch(repository): Promise<string | undefined> {
      if (start === undefined) return undefined;
      // Git only reads a bundle from a file. This one lies beside the objects that it will become.
      const copy = `${repository.folder}/incoming.bundle`;
      try {
        if (plain) Deno.writeFileSync(copy, plain, { mode: 0o600 });
        const result = await repository.reach(["bundle", "unbundle", plain ? copy : path]);
        if (!result.ok) {
          throw new Failure("REFUSED", `"${path}" is damaged or cut short: ${result.error}`);
        }
        const refs = result.text.split("\n").map((line) => line.split(" "));
        const commit = refs.find(([, name]) => name === BRANCH)?.[0];
        if (!commit || refs.some(([, name]) => name !== BRANCH && name !== "HEAD")) throw notOurs;
        return commit;
      } finally {
        removeFile(copy);
      }
    },
    async send(repository, commit): Promise<"sent"> {
      await repository.run(["update-ref", BRANCH, commit]);
      const { bytes } = await repository.run(["bundle", "create", "-", "HEAD", BRANCH]);
      // The stick may be pulled as soon as the command ends.
      writeAtomic(path, await seal(bytes), { durable: true });
      return "sent";
    },
  };
}
