/** The simple commands into which a line of any shell is split. */

/** A redirection to or from a file, such as `2> errors.log`. */
export interface FileRedirect {
  /** The operator with its descriptor, such as `<` or `2>`. */
  operator: string;
  /** The file, without its quotes and as written. */
  file: string;
  rawFile: string;
}

/** One simple command: a program and its arguments. */
export interface ShellStep {
  /** The words without their quotes. Redirections are left out. */
  words: string[];
  /** The same words as they were written, with their quotes. */
  rawWords: string[];
  /** The `NAME=value` words before the program, as written. */
  variables: string[];
  /** The redirections of the command, and of the groups and shells around the command. */
  redirects: FileRedirect[];
  /**
   * Identifies the subshells around the command, outermost first, as in `/0/12`. A `cd` has no
   * effect outside its subshell.
   */
  subshell: string;
  /** The text of the command's here-document or here-string. */
  input?: string;
  /** The previous command in the pipeline. */
  pipedFrom?: ShellStep;
  /** Whether the command reads another command's output through a pipe. */
  readsPipe: boolean;
  /** Whether the line's exit status would hide a failure of this command, as in `make | tail`. */
  isStatusHidden: boolean;
  /** Whether the command runs inside another command, a loop or a condition. */
  isNested: boolean;
  /** Whether an `&` runs the command in the background. */
  isBackground?: boolean;
  /** Set for a command of PowerShell or cmd, where the names of programs and files ignore case. */
  isWindows?: boolean;
  /** The launchers around the command, such as `pwsh -Command …`, outermost first. */
  launchers?: string[][];
}
