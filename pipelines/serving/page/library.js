// The papers that the service was started with.
import { json } from "./api.js";
import { Paper } from "./paper.js";

const opened = new Map();
let folder = "";

/** The library's files as they are now. */
export async function listing(signal) {
  const listed = await json("library", { signal });
  const sources = listed.map((file) => file.source);
  folder = sources[0] ?? "";
  while (!/(^|[/\\])$/.test(folder) || !sources.every((source) => source.startsWith(folder))) {
    folder = folder.slice(0, -1);
  }
  for (const { id, source, copy_of } of listed) if (id && !copy_of) libraryPaper(id, source);
  return listed;
}

/** A paper's path, without the folder that they all share. */
export const shortName = (source) => source.slice(source.startsWith(folder) ? folder.length : 0);

export function libraryPaper(id, source) {
  if (!opened.has(id)) opened.set(id, new Paper(shortName(source), { id }));
  return opened.get(id);
}
