/** Compiles src/finder against the user's own toolkit, since nothing of NVIDIA's may be shipped. */
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { CompileFailure } from "../../errors/copies";
import { finderErrors } from "../../errors/stores";
import { cached } from "../../host/copies/cache";
import { OUTPUT, type Workshop } from "../../host/copies/workshop";
import { listGpus } from "../doctor/gpus";
import { findSanitizer } from "../sanitizer/find";

const API_LIBRARY = "libsanitizer-public.so";
const SOURCES = ["finder/finder.c", "finder/patch.cu", "finder/shared.h", "hook/protocol.h"];

/** In a toolkit, bin has only a script or a link. */
function apiFolder(workshop: Workshop): string {
  const tool = findSanitizer(workshop.inherited);
  const bin = tool && dirname(realpathSync(tool));
  const folder = bin && [bin, join(bin, "../compute-sanitizer")].find((each) => existsSync(join(each, API_LIBRARY)));
  if (!folder) throw finderErrors.noApi();
  return folder;
}

/** Writes the patch to `folder`, and gives the library that loads it from there. */
export async function buildFinder(workshop: Workshop, folder: string): Promise<string> {
  const [api, nvcc, listing] = [apiFolder(workshop), workshop.tool("nvcc"), await listGpus(workshop.inherited)];
  if (!("gpus" in listing)) throw finderErrors.noGpu("none" in listing ? listing.none : listing.unknown);
  const sources = SOURCES.map((name) => readFileSync(join(__dirname, name)));
  const versions = [nvcc, join(api, API_LIBRARY)].map((path) => `${path} ${statSync(path).mtimeMs}`);
  const make = async (name: string, options: string[]): Promise<string> => {
    const words = [nvcc, `-I${join(api, "include")}`, ...options, "-o", OUTPUT];
    const bytes = await cached([...versions, words.join(" "), ...sources], () =>
      workshop.produce(words, __dirname, workshop.env),
    );
    await writeFile(join(folder, name), bytes);
    return join(folder, name);
  };
  const targets = new Set(
    listing.gpus.map(({ architecture }) => `-gencode=arch=compute_${architecture},code=sm_${architecture}`),
  );
  const linking = [`-L${api}`, "-lsanitizer-public", "-Xlinker", "-rpath", "-Xlinker", api];
  const [library] = await Promise.all([
    make("finder.so", ["-shared", "-cudart=none", "-O2", "-Xcompiler=-fPIC", "finder/finder.c", ...linking]),
    make("patch.fatbin", ["-fatbin", "--compile-as-tools-patch", ...targets, "finder/patch.cu"]),
  ]).catch((error: unknown) => {
    throw error instanceof CompileFailure ? finderErrors.notBuilt(error.message) : error;
  });
  return library;
}
