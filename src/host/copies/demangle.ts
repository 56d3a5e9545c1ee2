import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { findTool } from "../toolkit";
import type { Workshop } from "./workshop";

/** With the host compiler's c++filt. conda's compilers name theirs in CXXFILT. */
export async function demangle(names: string[], workshop: Workshop): Promise<string[]> {
  if (names.length === 0) return [];
  const folder = await workshop.folder();
  await writeFile(join(folder, "names"), names.join("\n"));
  const tool = findTool("c++filt", workshop.inherited) ?? workshop.tool(workshop.inherited.CXXFILT ?? "c++filt");
  // Without the option it leaves a long template's name as it is.
  return (await workshop.run([tool, "--no-recurse-limit", "@names"], folder)).split("\n");
}
