/** Puts the launch hook where a program's loader can take it from. Each gives its path there, or throws why not. */
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shlex";
import { hookErrors } from "../errors/copies";
import { ElfFile } from "./elf";
import type { Link } from "./remote/link";
import type { Scratch } from "./scratch";

const NAME = "lanewise-hook.so";
const PROCESSORS: Record<string, { name: string; loader: string }> = {
  x64: { name: "x86_64", loader: "ld-linux-x86-64.so" },
  arm64: { name: "aarch64", loader: "ld-linux-aarch64.so" },
};
/** It ends the program if any library is loaded before it. */
const ADDRESS_SANITIZER = "libasan.so";

function builtHook(processor: string): string {
  const path = join(__dirname, "hook", `linux-${processor}.so`);
  if (!existsSync(path)) throw hookErrors.notBuilt();
  return path;
}

export async function placeHookHere(program: string, scratch: Scratch): Promise<string> {
  const hook = builtHook(process.arch);
  const [loader = "", names = ""] = await ElfFile.use(program, (elf) =>
    Promise.all(
      [".interp", ".dynstr"].map(async (name) => {
        return (await elf.read(elf.sections.get(name) ?? { offset: 0, size: 0 })).toString("latin1");
      }),
    ),
  ).catch(() => []);
  if (!loader.includes(PROCESSORS[process.arch]?.loader ?? "\n")) throw hookErrors.otherLoader();
  if (names.includes(ADDRESS_SANITIZER)) throw hookErrors.sanitized();
  // LD_PRELOAD has no quoting, and the temporary folder may forbid running code. A link suits both.
  symlinkSync(hook, scratch.path(NAME));
  return scratch.path(NAME);
}

/** While this link is there, the hook hands itself on to children. Gives the socket at which they then call. */
export function placeHookForChildren(scratch: Scratch): string {
  symlinkSync(builtHook(process.arch), scratch.path("lanewise-hook-child.so"));
  return scratch.path("children");
}

export async function placeHookThere(program: string, link: Link): Promise<string> {
  const machine = await link.find("uname -m");
  const known = Object.entries(PROCESSORS).find(([, { name }]) => name === machine);
  if (!known) throw hookErrors.notBuilt();
  const [processor, { loader }] = known;
  const path = `${link.folder}/${NAME}`;
  await link.upload(builtHook(processor), path);
  // A static program has the loader's name too, but not its path.
  const takesHook = `grep -qaF /${loader} ${quote(program)} && LD_PRELOAD=${path} /bin/sh -c :`;
  const said = await link.find(
    `head -c 262144 ${quote(program)} | grep -ao ${ADDRESS_SANITIZER}; ${takesHook} || echo failed`,
  );
  if (said) throw said.includes(ADDRESS_SANITIZER) ? hookErrors.sanitized() : hookErrors.otherLoader();
  return path;
}
