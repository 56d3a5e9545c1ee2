import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Cubin } from "../../src/host/cubin/cubin";
import { PROGRAMS, temporaryFolder } from "./programs";

const ADDRESS_RELOCATION = 2;

/** Does what the driver does to a module that it loads: gives each function an address, in the debug information too. */
export function load(file: Buffer): Map<string, bigint> {
  const headers = Array.from({ length: file.readUInt16LE(60) }, (_, index) =>
    file.subarray(Number(file.readBigUInt64LE(40)) + 64 * index),
  );
  const bytesOf = (header) => file.subarray(Number(header.readBigUInt64LE(24))).subarray(0, header.readUInt32LE(32));
  const names = bytesOf(headers[file.readUInt16LE(62)]);
  const nameOf = (header) => names.toString("latin1", header.readUInt32LE(0), names.indexOf(0, header.readUInt32LE(0)));
  const addresses = new Map<string, bigint>();
  for (const [index, header] of headers.entries()) {
    if (!nameOf(header).startsWith(".text.")) continue;
    header.writeBigUInt64LE(0x7f00_0000_0000n + (BigInt(index) << 24n), 16);
    addresses.set(nameOf(header).slice(".text.".length), header.readBigUInt64LE(16));
  }
  const symbols = bytesOf(headers.find((header) => nameOf(header) === ".symtab"));
  for (const header of headers.filter((each) => /^\.rela?\.debug_(line|info|loc)$/.test(nameOf(each)))) {
    const [entries, target] = [bytesOf(header), bytesOf(headers[header.readUInt32LE(44)])];
    const size = header.readUInt32LE(56);
    for (let at = 0; at < entries.length; at += size) {
      if (entries.readUInt32LE(at + 8) !== ADDRESS_RELOCATION) continue;
      const [place, symbol] = [entries.readUInt32LE(at), symbols.subarray(24 * entries.readUInt32LE(at + 12))];
      const addend = size === 24 ? entries.readBigUInt64LE(at + 16) : target.readBigUInt64LE(place);
      const section = headers[symbol.readUInt16LE(6)]?.readBigUInt64LE(16) ?? 0n;
      target.writeBigUInt64LE(section + symbol.readBigUInt64LE(8) + addend, place);
    }
  }
  return addresses;
}

/** A fixture's GPU code, which takes no GPU to build or to read. */
export function buildCubin(t, source: string, flags: string[]) {
  const path = join(temporaryFolder(t), "code.cubin");
  execFileSync("nvcc", ["-cubin", "-std=c++17", ...flags, resolve(PROGRAMS, source), "-o", path], { stdio: "pipe" });
  const file = readFileSync(path);
  const addresses = load(file);
  const cubin = Cubin.parse(file)!;
  const functions = new Map([...addresses].map(([name, address]) => [name, cubin.functionAt(address)!]));
  return { path, file, cubin, functions };
}
