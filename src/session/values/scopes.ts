/** The scopes of a frame. */
import { ignoreRefusal } from "../../errors/debugging";
import { listRegisters } from "../../gdb/variables";
import { formatDim, type Dim3, type GpuThread } from "../../protocol/coordinates";
import { formatElement } from "../../protocol/elements";
import { formatMask } from "../../protocol/hex";
import { kernelById, locate, warpHolding, warpsOf } from "../grid/residency";
import { launchOfKernel } from "../hook/launchNumbers";
import { isGpu } from "../scheduler";
import { frameKey } from "../stack";
import { readIn, type Context, type Stop } from "../stop";
import { inspect } from "./inspector";
import { fixedChildren, pageOf, type Children, type Variable } from "./variable";

export function localsOnce(context: Context, read: () => Promise<Variable[]>): Promise<Variable[]> {
  return context.stop.once(`locals of ${frameKey(context)} ${context.stop.changes}`, read);
}

export function locals(context: Context): Children {
  return async (page, radix) => {
    const read = (): Promise<Variable[]> => inspect(context, (language) => language.locals(), { radix });
    return pageOf(await (radix ? read() : localsOnce(context, read)), page);
  };
}

function dimValue(name: string, index: Dim3): Variable {
  const axes = ["x", "y", "z"].map((axis, at) => ({
    name: axis,
    text: String(index[at]),
    expression: `${name}.${axis}`,
  }));
  return { name, text: formatDim(index), type: "dim3", expression: name, children: fixedChildren(axes) };
}

export async function cudaCoordinates(stop: Stop, thread: GpuThread): Promise<Variable[]> {
  const [focus, kernel] = await Promise.all([locate(stop, thread), kernelById(stop, thread.kernel)]);
  const warp = warpHolding(thread.thread, kernel, await warpsOf(stop, kernel, thread.block));
  const mask = (name: string, bits = 0): Variable => ({ name, text: formatMask(bits) });
  const { cluster, clusterDim } = focus;
  const launch = await launchOfKernel(stop, kernel).catch(ignoreRefusal);
  return [
    dimValue("threadIdx", focus.thread),
    dimValue("blockIdx", focus.block),
    dimValue("blockDim", kernel.blockDim),
    kernel.isGridSizeUnknown ? { name: "gridDim", text: "<not in this dump>" } : dimValue("gridDim", kernel.gridDim),
    ...(cluster && clusterDim ? [dimValue("clusterIdx", cluster), dimValue("clusterDim", clusterDim)] : []),
    { name: "kernel", text: `${kernel.kernel} (${kernel.name})` },
    ...(launch ? [{ name: "launch", text: String(launch.launch), expression: "$launch" }] : []),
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

function asFloat({ name, text }: Pick<Variable, "name" | "text">): Variable[] {
  if (!/^(-?\d+|0x[\da-f]+)$/.test(text)) return [];
  const [value = NaN] = new Float32Array(Uint32Array.of(Number(text)).buffer);
  return [{ name, text: formatElement(value, "float"), expression: `__int_as_float($${name})` }];
}

export const registers =
  (context: Context): Children =>
  async (page) => {
    const all = (await readIn(context, listRegisters)).map(({ name, text }) => ({
      name,
      text,
      expression: `$${name}`,
    }));
    const groups = Object.entries(isGpu(context.owner) ? GPU_REGISTER_GROUPS : {});
    const grouped = groups.flatMap(([name, pattern]) => {
      const members = all.filter((register) => pattern.test(register.name));
      return members.length > 0
        ? [{ name, text: `${members.length} registers`, children: fixedChildren(members) }]
        : [];
    });
    const general = groups.length > 0 ? all.filter(({ name }) => /^R\d+$/.test(name)).flatMap(asFloat) : [];
    const floats =
      general.length > 0
        ? [{ name: "General, as floats", text: `${general.length} registers`, children: fixedChildren(general) }]
        : [];
    const ungrouped = all.filter(({ name }) => !groups.some(([, pattern]) => pattern.test(name)));
    return pageOf([...ungrouped, ...grouped, ...floats], page);
  };
