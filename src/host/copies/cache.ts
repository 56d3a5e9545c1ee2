/** Results of the compiler's steps, kept between sessions under a hash of all that went into them. */
import { createHash, randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";

const KEPT_MS = 14 * 24 * 3600 * 1000;
const MAX_BYTES = 1024 ** 3;

export function cacheFolder(name: string): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "lanewise", name);
}

async function dropOld(folder: string): Promise<void> {
  const paths = (await readdir(folder)).map((name) => join(folder, name));
  const files = await Promise.all(paths.map(async (path) => ({ path, ...(await stat(path)) })));
  let bytes = 0;
  for (const { path, mtimeMs, size } of files.sort((a, b) => b.mtimeMs - a.mtimeMs)) {
    if ((bytes += size) > MAX_BYTES || mtimeMs < Date.now() - KEPT_MS) await rm(path, { force: true });
  }
}

async function keep(folder: string, path: string, bytes: Buffer): Promise<void> {
  const unfinished = `${path}.${randomUUID()}`;
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(unfinished, bytes);
  await rename(unfinished, path);
  await dropOld(folder);
}

/** A cache that cannot be read or written only costs time. */
export async function cached(inputs: (string | Buffer)[], make: () => Promise<Buffer>): Promise<Buffer> {
  const hash = createHash("sha256");
  for (const input of inputs) hash.update(`${input.length} `).update(input);
  const folder = cacheFolder("copies");
  const path = join(folder, hash.digest("hex"));
  const known = await readFile(path).catch(() => undefined);
  const bytes = known ?? (await make());
  await (known ? utimes(path, new Date(), new Date()) : keep(folder, path, bytes)).catch(() => undefined);
  return bytes;
}
