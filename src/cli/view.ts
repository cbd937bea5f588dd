/** The `view` command, which writes an HTML page for browsing the memory. */
import { emit, memoryCommand, projectOption, type Register } from "./front.ts";

export const registerView: Register = (program, front) => {
  memoryCommand(
    program,
    "view",
    "write a page for browsing this project's memory, and print its path",
  )
    .option("--all-projects", "an overview of every project, linked to each one's page")
    .action(async (options) => {
      const { writeOverview, writePage } = await import("../view/write.ts");
      const project = await projectOption(front, options, options.allProjects);
      const path = options.allProjects
        ? await writeOverview(front.context, project)
        : await writePage(front.context, project);
      emit(front, { path }, () => path);
    });
};
