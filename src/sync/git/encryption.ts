/** Encrypts and decrypts bundles with a passphrase, in the age format. */
import { armor, Decrypter, Encrypter } from "age-encryption";
import { describeError, Failure } from "../../system/errors.ts";
import { decode } from "../../system/text.ts";

export function encrypt(bytes: Uint8Array, passphrase: string): Promise<Uint8Array> {
  const encrypter = new Encrypter();
  encrypter.setPassphrase(passphrase);
  return encrypter.encrypt(bytes);
}

export async function decrypt(
  bytes: Uint8Array,
  passphrase: string,
  path: string,
): Promise<Uint8Array> {
  const decrypter = new Decrypter();
  decrypter.addPassphrase(passphrase);
  try {
    const isArmored = decode(bytes.subarray(0, 3)) !== "age";
    return await decrypter.decrypt(isArmored ? armor.decode(decode(bytes)) : bytes);
  } catch (error) {
    const why = describeError(error);
    throw new Failure(
      "REFUSED",
      why.includes("no identity matched")
        ? `Wrong passphrase for "${path}". Nothing was changed`
        : `Cannot decrypt "${path}", which is damaged or cut short: ${why}`,
    );
  }
}
