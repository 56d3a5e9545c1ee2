import { textOf, type MiRecord, type MiTuple } from "./records";

const UNWOUND = /was signaled(?= while in a function called from GDB\.\s+GDB has restored the context)/;

/**
 * When a signal ends a called function, older debuggers (cuda-gdb 12.1, gdb 13) report a stop, although they then put
 * the program back where it was. Newer ones report only the command's error, which names the signal. This makes it so.
 */
export class UnwoundCalls {
  private isRunning = false;
  private heldStop: MiTuple | undefined;

  /** The records to act on in this one's place. */
  pass(record: MiRecord, awaitsReply: boolean): MiRecord[] {
    if ("text" in record || (record.kind === "async" && !/^(running|stopped)$/.test(record.name))) return [record];
    const { heldStop, isRunning } = this;
    this.heldStop = undefined;
    const earlier: MiRecord[] = heldStop ? [{ kind: "async", name: "stopped", fields: heldStop }] : [];
    if (record.kind === "async") {
      this.isRunning = record.name === "running";
      // A call runs the program without saying so.
      if (isRunning || !awaitsReply || record.fields.reason !== "signal-received") return [...earlier, record];
      this.heldStop = record.fields;
      return earlier;
    }
    const message = textOf(record.fields.msg) ?? "";
    if (!heldStop || !UNWOUND.test(message)) return [...earlier, record];
    const msg = message.replace(UNWOUND, `received signal ${textOf(heldStop["signal-name"])}`);
    return [{ ...record, fields: { ...record.fields, msg } }];
  }
}
