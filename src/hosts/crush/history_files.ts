/** Where Crush keeps its database: one in each project folder. */

export const crushFiles = (projects: string[]): string[] =>
  projects.map((folder) => `${folder}/.crush/crush.db`);
