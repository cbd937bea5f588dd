/** One word for a POSIX shell. */
export function shellWord(text: string): string {
  return /^[\w./:@%+=,-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/**
 * A PowerShell string expression in plain ASCII that also survives the double quotes of cmd, bash
 * and PowerShell around it: any character that one of them would read is spelled as a number.
 */
export function powerShellString(text: string): string {
  const spelled = text.replace(/[^\w ./:~@+=,()-]/g, (unit) => `'+[char]${unit.charCodeAt(0)}+'`);
  return spelled === text ? `'${text}'` : `('${spelled}')`;
}
