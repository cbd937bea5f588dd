/** Where Crush keeps its database: one in each project folder. */

export const crushDatabaseFiles = (projects: string[]): string[] =>
  projects.map((folder) => `${folder}/.crush/crush.db`);
