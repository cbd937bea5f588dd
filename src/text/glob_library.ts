/**
 * Wraps picomatch. It is a separate module so that hooks load the library only when they need it.
 */
// @ts-types="@types/picomatch"
import picomatch from "picomatch";

const matcherCache = new Map<string, (path: string) => boolean>();

/** Whether a path matches a glob. Composed and decomposed Unicode (NFC and NFD) count as equal. */
export function matchesGlob(path: string, glob: string, nocase = false): boolean {
  const key = `${nocase} ${glob}`;
  const test = matcherCache.get(key) ??
    picomatch(glob.normalize("NFC") || "/", { dot: true, noextglob: true, nocase, windows: false });
  matcherCache.set(key, test);
  return test(path.normalize("NFC"));
}
