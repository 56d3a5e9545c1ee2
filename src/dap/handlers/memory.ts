import type { DebugProtocol } from "@vscode/debugprotocol";
import { formatAddress } from "../../protocol/hex";
import { readMemory, writeMemory, type MemoryAccess } from "../../session/memory/bytes";
import { instructionWindow, threadForCode } from "../../session/memory/disassembly";
import type { Adapter } from "../adapter";
import { parseMemoryReference } from "../convert";
import type { Handlers } from "../handler";

async function accessTo(
  { session, stop }: Adapter,
  reference: string,
  offset: number | undefined,
): Promise<MemoryAccess> {
  const through = session.target.hasHost ? session.hostThread : await session.focus.require();
  return { ...parseMemoryReference(reference, offset), stop, through };
}

export const memoryHandlers: Handlers = {
  readMemory: {
    requires: ["memoryReference", "count"],
    async run(adapter, { memoryReference, offset, count }: DebugProtocol.ReadMemoryArguments) {
      const access = await accessTo(adapter, memoryReference, offset);
      const { bytes } = await readMemory(access, count);
      const unreadableBytes = count > bytes.length ? count - bytes.length : undefined;
      return { address: formatAddress(access.address), data: bytes.toString("base64"), unreadableBytes };
    },
  },
  writeMemory: {
    requires: ["memoryReference", "data"],
    needs: "live stop",
    async run(adapter, { memoryReference, offset, data }: DebugProtocol.WriteMemoryArguments, request) {
      const bytes = Buffer.from(data, "base64");
      await writeMemory(await accessTo(adapter, memoryReference, offset), bytes);
      request.valuesChanged();
      return { bytesWritten: bytes.length };
    },
  },
  disassemble: {
    requires: ["memoryReference", "instructionCount"],
    async run(adapter, args: DebugProtocol.DisassembleArguments) {
      const { stop, address, through } = await accessTo(adapter, args.memoryReference, args.offset);
      const owner = await threadForCode(stop, address, through, await adapter.session.focus.get());
      const rows = await instructionWindow(stop, owner, address, args.instructionOffset ?? 0, args.instructionCount);
      const instructions = rows.map((row): DebugProtocol.DisassembledInstruction => {
        const address = `0x${row.address.toString(16).padStart(16, "0")}`;
        if (row.text === undefined) return { address, instruction: "", presentationHint: "invalid" };
        const place =
          row.path && row.line
            ? { location: adapter.sources.describe(row.path), line: row.line + adapter.lineOffset }
            : {};
        return { address, instruction: row.text, symbol: row.function, ...place };
      });
      return { instructions };
    },
  },
};
