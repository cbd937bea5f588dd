/** The glob library, in a module of its own so that it is loaded only when it is needed. */
// @ts-types="@types/picomatch"
import picomatch from "picomatch";

const compiled = new Map<string, (path: string) => boolean>();

/** Composed and decomposed Unicode count as the same, on either side. */
export function isMatch(path: string, glob: string, nocase = false): boolean {
  const key = `${nocase} ${glob}`;
  const test = compiled.get(key) ??
    picomatch(glob.normalize("NFC") || "/", { dot: true, noextglob: true, nocase, windows: false });
  compiled.set(key, test);
  return test(path.normalize("NFC"));
}
