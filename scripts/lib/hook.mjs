// Builds the launch hook into dist/hook.
import { mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { findAll, run } from "./project.mjs";
import { findConda, fromCondaForge } from "./tools.mjs";

const SOURCES = "src/hook";
const PROCESSORS = {
  x64: { name: "x86_64", platform: "linux-64", flags: [] },
  arm64: { name: "aarch64", platform: "linux-aarch64", flags: ["-mno-outline-atomics"] },
};
const FLAGS = [
  ...["-std=gnu11", "-O2", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-fvisibility=hidden"],
  // With no C library at hand, the linker ties no symbol to this machine's version of it.
  ...["-nostdlib", "-fno-stack-protector", "-U_FORTIFY_SOURCE", "-Wl,-Bsymbolic,--no-as-needed,-z,noexecstack"],
];
/** Before glibc 2.34 these were three files. */
const NEEDED = ["libdl.so.2", "libpthread.so.0", "libc.so.6"];

function compilerFor(processor, mayFetch) {
  const { name, platform } = PROCESSORS[processor];
  const isNative = process.platform === "linux" && process.arch === processor;
  const fetched = `${name}-conda-linux-gnu-gcc`;
  const [found] = findAll([...(isNative ? ["gcc", "cc"] : []), `${name}-linux-gnu-gcc`, fetched]);
  const packages = [`gcc_impl_${platform}`, `sysroot_${platform}=2.17`];
  return found ?? (mayFetch ? fromCondaForge(`gcc-${name}`, packages, fetched) : undefined);
}

/** `everywhere`: for both processors, fetching compilers if need be. Otherwise for this machine's, if it has one. */
export function buildHook(everywhere = false) {
  const files = readdirSync(SOURCES).map((name) => join(SOURCES, name));
  const changed = Math.max(...[...files, "scripts/lib/hook.mjs"].map((file) => statSync(file).mtimeMs));
  for (const [processor, { flags }] of Object.entries(PROCESSORS)) {
    const output = `dist/hook/linux-${processor}.so`;
    if (statSync(output, { throwIfNoEntry: false })?.mtimeMs > changed) continue;
    if (!everywhere && processor !== process.arch) continue;
    const compiler = compilerFor(processor, everywhere && process.platform === "linux" && findConda());
    if (!compiler) {
      console.error(`No gcc for Linux on ${processor} was found, so this build has no launch hook for it.`);
      continue;
    }
    const stubs = join(".cache/hook", processor);
    for (const folder of [stubs, "dist/hook"]) mkdirSync(folder, { recursive: true });
    for (const name of NEEDED)
      run(compiler, ["-shared", "-nostdlib", `-Wl,-soname,${name}`, "-xc", "/dev/null", "-o", join(stubs, name)]);
    const inputs = [...files.filter((file) => file.endsWith(".c")), ...NEEDED.map((name) => join(stubs, name))];
    run(compiler, [...FLAGS, ...flags, ...inputs, "-o", output]);
  }
}
