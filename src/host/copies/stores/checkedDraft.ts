/** What a draft needs besides the checks themselves. */
import { demangle } from "../demangle";
import type { MachineCode } from "../machineCode";
import { stableName } from "../names";
import type { Item, Ptx } from "../ptx";
import type { Workshop } from "../workshop";
import { addChecks, type CheckedCode, type Checks } from "./checks";

/** The most registers with which a block of 1,024 threads fits, and one of 512. */
const REGISTER_STEPS = [64, 128];

/** The checks take registers, and a block that the original fits must still fit. */
function withRegisterLimit(item: Item, loaded: MachineCode): Item {
  const used = loaded.registersOf(stableName(item.name));
  const limit = used && REGISTER_STEPS.find((step) => used <= step);
  const isLimited = /\.(maxnreg|maxntid|reqntid)\b/.test(item.text);
  return item.kind === "kernel" && limit && !isLimited
    ? { ...item, text: item.text.replace("{", `.maxnreg ${limit}\n{`) }
    : item;
}

export async function checkStores(
  ptx: Ptx,
  items: Item[],
  checks: Checks,
  loaded: MachineCode,
  workshop: Workshop,
): Promise<CheckedCode> {
  const names =
    checks.kinds.length > 0 ? items.flatMap(({ kind, name }) => (/kernel|function/.test(kind) ? name : [])) : [];
  const signatures = await demangle(names, workshop);
  const checked = addChecks(ptx, items, checks, new Map(names.map((name, at) => [name, signatures[at] ?? ""])));
  return ptx.isDebug ? checked : { ...checked, items: checked.items.map((item) => withRegisterLimit(item, loaded)) };
}
