import { formatAddress } from "../protocol/hex";
import { instructionWindow } from "../session/memory/disassembly";
import { frameOf } from "../session/stack";
import { nothing } from "./arguments";
import { operation } from "./operation";

export const sass = operation({
  name: "sass",
  schema: nothing,
  needs: "stop",
  async run(call) {
    const context = await call.context();
    const { address } = await frameOf(context);
    const rows = await instructionWindow(context.stop, context.owner, address, -8, 24);
    return { here: address, rows: rows.filter(({ text }) => text) };
  },
  command: {
    form: "sass",
    purpose: "the instructions around this frame's",
    print: ({ here, rows }) =>
      rows
        .map(({ address, text }) => `${address === here ? "=>" : "  "} ${formatAddress(address)}  ${text}`)
        .join("\n"),
  },
});
