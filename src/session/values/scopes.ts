import { debuggingErrors } from "../../errors/debugging";
import { listLocals, listRegisters } from "../../gdb/variables";
import { formatDim, type Dim3, type GpuThread } from "../../protocol/coordinates";
import { formatMask } from "../../protocol/hex";
import { kernelById, locate, warpHolding, warpsOf } from "../grid/residency";
import { isGpu } from "../scheduler";
import { currentFrame } from "../stack";
import type { Stop } from "../stop";
import { isFortranName } from "./fortran/reader";
import { unreadable, type Inspector } from "./inspector";
import { livesInRegister } from "./lostRegisters";
import { fixedChildren, pageOf, type Children, type Value } from "./value";

/** Arguments first, then variables from the innermost block outwards, then dynamic shared arrays. */
export const locals: Children = async (inspector, page) => {
  const [all, shared] = await Promise.all([listLocals(inspector.gdb), dynamicShared(inspector)]);
  const listed = all.filter(({ name }) => !inspector.fortran || isFortranName(name));
  const seen = new Map<string, number>();
  const { driverCall } = inspector.rewriter;
  const values = listed.map(async (local) => {
    const { name, type, text } = local;
    const hiders = seen.get(name) ?? 0;
    seen.set(name, hiders + 1);
    // A reference may be bound to device memory, and a very large array is listed as an error.
    const needsOwnRead = hiders === 0 && (text.startsWith("@0x") || text.includes("max-value-size"));
    if (needsOwnRead) return inspector.tryValue(name, name, type);
    const label = hiders === 0 ? name : `${name} (shadowed${hiders > 1 ? ` ${hiders}` : ""})`;
    if (driverCall && livesInRegister(local))
      return unreadable(label, debuggingErrors.registerLost(name, driverCall), type);
    const reading = { name: label, expression: hiders === 0 ? name : undefined, text, type };
    return inspector.describe(reading).catch((error: unknown) => unreadable(label, error, type));
  });
  const described = await Promise.all(values);
  const argumentsFirst = [true, false].flatMap((wanted) =>
    described.filter((_, index) => listed[index]?.isArgument === wanted),
  );
  return pageOf([...argumentsFirst, ...shared.filter(({ name }) => !seen.has(name))], page);
};

async function dynamicShared(inspector: Inspector): Promise<Value[]> {
  const { owner, stop } = inspector.context;
  if (!isGpu(owner)) return [];
  const { path, line = 0 } = await currentFrame(inspector.gdb, inspector.context);
  const names = stop.target.sources.of(path).dynamicSharedAt(line);
  return (await Promise.all(names.map((name) => inspector.tryValue(name, name)))).filter((value) => !value.unreadable);
}

function dimValue(name: string, index: Dim3): Value {
  const axes = ["x", "y", "z"].map((axis, at) => ({
    name: axis,
    text: String(index[at]),
    expression: `${name}.${axis}`,
  }));
  return { name, text: formatDim(index), type: "dim3", expression: name, children: fixedChildren(axes) };
}

export async function cudaCoordinates(stop: Stop, thread: GpuThread): Promise<Value[]> {
  const [focus, kernel] = await Promise.all([locate(stop, thread), kernelById(stop, thread.kernel)]);
  const warp = warpHolding(thread.thread, kernel, await warpsOf(stop, kernel, thread.block));
  const mask = (name: string, bits = 0): Value => ({ name, text: formatMask(bits) });
  const { cluster, clusterDim } = focus;
  return [
    dimValue("threadIdx", focus.thread),
    dimValue("blockIdx", focus.block),
    dimValue("blockDim", kernel.blockDim),
    dimValue("gridDim", kernel.gridDim),
    ...(cluster && clusterDim ? [dimValue("clusterIdx", cluster), dimValue("clusterDim", clusterDim)] : []),
    { name: "kernel", text: `${kernel.kernel} (${kernel.name})` },
    { name: "device", text: String(focus.device) },
    { name: "SM", text: String(focus.sm) },
    { name: "warp", text: String(focus.warp) },
    { name: "lane", text: String(focus.lane) },
    mask("active mask", warp?.activeMask),
    mask("divergent mask", warp?.divergentMask),
  ];
}

const GPU_REGISTER_GROUPS = {
  General: /^R(\d+|Z)$/,
  Predicates: /^P(\d+|T)$/,
  Uniform: /^UR(\d+|Z)$/,
  "Uniform predicates": /^UP(\d+|T)$/,
};

export const registers: Children = async (inspector, page) => {
  const all = (await listRegisters(inspector.gdb)).map(({ name, text }) => ({ name, text, expression: `$${name}` }));
  const groups = Object.entries(isGpu(inspector.context.owner) ? GPU_REGISTER_GROUPS : {});
  const grouped = groups.flatMap(([name, pattern]) => {
    const members = all.filter((register) => pattern.test(register.name));
    return members.length > 0 ? [{ name, text: `${members.length} registers`, children: fixedChildren(members) }] : [];
  });
  return pageOf([...all.filter(({ name }) => !groups.some(([, pattern]) => pattern.test(name))), ...grouped], page);
};
