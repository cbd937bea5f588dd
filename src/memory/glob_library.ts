/** The glob library, in a module of its own so that it is loaded only when it is needed. */
// @ts-types="@types/picomatch"
import picomatch from "picomatch";

export function isMatch(path: string, glob: string, nocase = false): boolean {
  return picomatch.isMatch(path, glob, { dot: true, noextglob: true, nocase });
}
