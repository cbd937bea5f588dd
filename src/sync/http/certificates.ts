/**
 * The certificate authorities that the environment adds to the runtime's own. Each runtime reads
 * only some of these variables itself.
 */
import { absolutePath, type Environment } from "../../system/environment.ts";
import { attempt } from "../../system/errors.ts";
import { readText, statOf } from "../../system/files.ts";

export const CERTIFICATE_VARIABLES = ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "DENO_CERT"];
const TRUST_ADVICE =
  "for a private certificate authority, set SSL_CERT_FILE, NODE_EXTRA_CA_CERTS or DENO_CERT to its PEM file";

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----/g;

function certificatesIn(path: string): string[] {
  return attempt(() => statOf(path)?.isFile ? readText(path) : undefined)?.match(CERTIFICATE) ?? [];
}

const clientWith = (caCerts: string[]): Deno.HttpClient | undefined =>
  attempt(() => Deno.createHttpClient({ caCerts }));

function isUsable(certificate: string): boolean {
  const client = clientWith([certificate]);
  client?.close();
  return !!client;
}

function certificateFiles(env: Environment): { variable: string; path: string; found: string[] }[] {
  return CERTIFICATE_VARIABLES.flatMap((variable) => {
    const value = env.variables[variable];
    const path = value && absolutePath(env, value);
    return path ? [{ variable, path, found: certificatesIn(path) }] : [];
  });
}

/**
 * A client that also trusts the named authorities, or undefined if there are none. Close it after
 * use.
 */
export function trustingClient(env: Environment): Deno.HttpClient | undefined {
  const caCerts = certificateFiles(env).flatMap(({ found }) => found);
  if (caCerts.length === 0) return undefined;
  // The runtime refuses all certificates if one is damaged.
  return clientWith(caCerts) ?? clientWith(caCerts.filter(isUsable));
}

/** Whether an error message says that the server's certificate was rejected. */
export const isCertificateFailure = (message: string): boolean =>
  message.includes("invalid peer certificate");

/**
 * Returns the remedy for a certificate that was rejected for `reason`. For an unknown authority, the
 * remedy also says whether each variable that is set gave a usable file.
 */
export function certificateRemedy(env: Environment, reason: string): string {
  if (/NotValidForName|not valid for name/i.test(reason)) {
    return "use a host name that the certificate lists: carryover config set url ADDRESS";
  }
  if (/Expired|NotValidYet|not valid yet/i.test(reason)) {
    return "renew the server's certificate, or correct this machine's clock";
  }
  if (reason.includes("CaUsedAsEndEntity")) {
    return "give the server a certificate that is not itself an authority's (CA:FALSE)";
  }
  const states = certificateFiles(env).map(({ variable, path, found }) =>
    found.some(isUsable)
      ? `${variable} (${path}) was read`
      : `${variable} (${path}) names no readable PEM certificate`
  );
  return [TRUST_ADVICE, ...states].join("; ");
}
