/** Names a device address as the kernel's code would. */
import { ignoreUserError } from "../../errors/userError";
import { formatAddress } from "../../protocol/hex";
import type { Context } from "../stop";
import { inspect } from "../values/inspector";

/** The pointer of the frame that is nearest below it in its allocation, with a subscript. */
async function throughPointer(
  context: Context,
  address: bigint,
  start: bigint,
  size: bigint,
): Promise<string | undefined> {
  return inspect(context, async (language) => {
    const pointers = (await language.locals()).flatMap(({ expression, type, memory }) =>
      expression && type?.includes("*") && memory && memory.address >= start && memory.address <= address
        ? { expression, distance: address - memory.address }
        : [],
    );
    for (const { expression, distance } of pointers.sort((a, b) => Number(a.distance - b.distance))) {
      const element = `${expression}[${distance / size}]`;
      if ((await language.placeOf(`&${element}`).catch(ignoreUserError))?.address === address) return element;
    }
    return undefined;
  }).catch(ignoreUserError);
}

/** `size` is that of the number there. */
export async function nameAddress(context: Context, address: bigint, size: number): Promise<string> {
  const { stop } = context;
  const holder = await stop.target.hook.allocationHolding(stop, address);
  if (!holder) return formatAddress(address);
  const element = await throughPointer(context, address, holder.start, BigInt(size));
  if (element) return `${element} (${formatAddress(address)})`;
  return `${formatAddress(address)} (element ${(address - holder.start) / BigInt(size)} of its allocation)`;
}
