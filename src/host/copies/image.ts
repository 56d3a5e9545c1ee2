/** The code that the program gave the driver in one piece, which copies are checked against. */
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { copyErrors } from "../../errors/copies";
import { askTool } from "../toolOutput";
import type { Workshop } from "./workshop";

export interface Image {
  /** The program or library that holds it. */
  origin: string;
  fatbin: Buffer;
  /** As given to nvcc, which records it only under -G and -lineinfo. */
  source?: string;
  debugInfo: "full" | "lines" | "none";
  /** All that it was built for, such as `sm_90` and `compute_90`, and the one that the driver takes. */
  targets: string[];
  target: string;
  /** What a copy is assembled for. It differs from `target` where the driver compiles PTX. */
  machine: string;
}

export interface Assembly {
  ptx: string;
  options: string[];
}

export interface Contents {
  /** Absent where the driver compiles the PTX. */
  cubin?: Buffer;
  assembly?: Assembly;
}

function assemblyIn(listing: string, target: string): Assembly | undefined {
  const architecture = target.replace("compute", "sm");
  const blocks = listing.split(/^Fatbin /m).filter((block) => block.startsWith("ptx"));
  const block = blocks.find((each) => new RegExp(`^arch = ${architecture}$`, "m").test(each));
  const options = /^ptxasOptions = (.*)$/m.exec(block ?? "")?.[1]?.match(/\S+/g) ?? [];
  return block === undefined ? undefined : { ptx: block.slice(block.search(/^\.version/m)), options };
}

export async function unpack({ fatbin, target }: Image, workshop: Workshop): Promise<Contents> {
  const [cuobjdump, folder] = [workshop.tool("cuobjdump"), await workshop.folder()];
  const file = join(folder, "image.fatbin");
  await writeFile(file, fatbin);
  const [listing] = await Promise.all([
    askTool(cuobjdump, ["-ptx", file], workshop.env),
    target.startsWith("sm") && workshop.run([cuobjdump, "-xelf", "all", file], folder),
  ]);
  const extracted = (await readdir(folder)).find((name) => name.endsWith(`.${target}.cubin`));
  const assembly = listing.exitCode === 0 ? assemblyIn(listing.stdout, target) : undefined;
  if (!extracted && !assembly) throw copyErrors.noCodeForGpu();
  return { cubin: extracted ? await readFile(join(folder, extracted)) : undefined, assembly };
}
