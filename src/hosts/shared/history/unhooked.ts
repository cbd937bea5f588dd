export { AIDER_FILE, aiderFiles } from "../../aider/history_files.ts";
