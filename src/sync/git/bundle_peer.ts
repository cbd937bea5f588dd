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
  /**
   * Asks for the passphrase. `isNew` means that the file is not encrypted yet, so a typo cannot be
   * detected.
   */
  passphrase?(isNew: boolean): Promise<string>;
}

const AGE_HEADER = /^(?:age-encryption\.org\/|\s*-----BEGIN AGE ENCRYPTED FILE)/;
const BUNDLE_HEADER = /^# v\d git bundle\n/;
const HEADER_BYTES = 64;

function checkSize(path: string, size: number): void {
  if (size <= LIMITS.encryptedBundle) return;
  const limit = `${LIMITS.encryptedBundle} bytes, the limit for an encrypted bundle`;
  throw new Failure("REFUSED", `"${path}" is over ${limit}: use one for each project`);
}

/** Opens a bundle file. An encrypted one is decrypted at once, before anything else can change. */
export async function bundlePeer(path: string, options: BundleOptions): Promise<GitPeer> {
  const notAVaultBundle = new Failure(
    "REFUSED",
    `"${path}" is damaged, or is not a bundle of a carryover vault`,
  );
  const info = statOf(path);
  if (info && !info.isFile) {
    throw new Failure("REFUSED", `"${path}" is not a file: give the path of a bundle file`);
  }
  if (!exists(dirname(path))) {
    throw new Failure("NOT_FOUND", `There is no folder "${dirname(path)}": is the drive mounted?`);
  }
  if (info?.size === 0) {
    const remedy = "copy the bundle there again, or delete the file to start a new one";
    throw new Failure("REFUSED", `"${path}" is empty, so it is not a bundle: ${remedy}`);
  }
  let header = info && readSlice(path, 0, HEADER_BYTES);
  const wasEncrypted = AGE_HEADER.test(header ?? "");
  let decrypted: Uint8Array | undefined;
  let encryptIfNeeded = (bytes: Uint8Array): Promise<Uint8Array> => Promise.resolve(bytes);
  if (header !== undefined && !wasEncrypted && !BUNDLE_HEADER.test(header)) throw notAVaultBundle;
  if (header !== undefined && !wasEncrypted && options.hasPassphrase && !options.encrypt) {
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
    if (wasEncrypted) decrypted = await decrypt(Deno.readFileSync(path), passphrase, path);
    if (decrypted) header = decode(decrypted.subarray(0, HEADER_BYTES));
    encryptIfNeeded = (bytes) => {
      checkSize(path, bytes.length * 1.001);
      return encrypt(bytes, passphrase);
    };
  }
  // Refuse a decrypted file that is not a bundle, because the sync would overwrite it.
  if (header !== undefined && !BUNDLE_HEADER.test(header)) throw notAVaultBundle;
  return {
    name: path,
    key: realPath(path),
    isRemote: false,
    hashes: [header?.includes("@object-format=sha256") ? "sha256" : "sha1"],
    needsRewrite: options.encrypt && !wasEncrypted,
    async fetch(repository): Promise<string | undefined> {
      if (header === undefined) return undefined;
      // Git reads bundles only from files. The decrypted copy goes into the repository's folder,
      // which will hold the same data anyway.
      const decryptedPath = `${repository.folder}/incoming.bundle`;
      try {
        if (decrypted) Deno.writeFileSync(decryptedPath, decrypted, { mode: 0o600 });
        const result = await repository.runWithPeer([
          "bundle",
          "unbundle",
          decrypted ? decryptedPath : path,
        ]);
        if (!result.ok) {
          throw new Failure("REFUSED", `"${path}" is damaged or cut short: ${result.error}`);
        }
        const refs = result.text.split("\n").map((line) => line.split(" "));
        const commit = refs.find(([, name]) => name === BRANCH)?.[0];
        if (!commit || refs.some(([, name]) => name !== BRANCH && name !== "HEAD")) {
          throw notAVaultBundle;
        }
        return commit;
      } finally {
        removeFile(decryptedPath);
      }
    },
    async send(repository, commit): Promise<"sent"> {
      await repository.run(["update-ref", BRANCH, commit]);
      const { bytes } = await repository.run(["bundle", "create", "-", "HEAD", BRANCH]);
      // Flush to disk, because a USB drive may be removed as soon as the command ends.
      writeAtomic(path, await encryptIfNeeded(bytes), { durable: true });
      return "sent";
    },
  };
}
