/** Environment variables that replace the process's own, such as `HOME` and `CARRYOVER_HOME`. */
export type Variables = Readonly<Record<string, string | undefined>>;
