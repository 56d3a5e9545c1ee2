/** `lanewise dump`. */
import { jobErrors } from "../errors/jobs";
import { UserError } from "../errors/userError";
import { DumpTrigger } from "../host/dumpTrigger";
import { withoutControls } from "../protocol/plainText";

const EXIT = { taken: 0, failed: 1, usage: 2 };

function complain(error: unknown): number {
  if (!(error instanceof UserError)) throw error;
  console.error(withoutControls(error.message));
  return EXIT.failed;
}

export async function runTakeDump(args: string[]): Promise<number> {
  const words = args.flatMap((arg) => arg.split(/[\s,]+/)).filter(Boolean);
  if (words.length === 0 || !words.every((word) => /^[1-9]\d{0,9}$/.test(word))) {
    console.error("Name each process by its id.\nUsage: lanewise dump PID…");
    return EXIT.usage;
  }
  if (process.platform !== "linux") return complain(jobErrors.notOnLinux());
  let triggers: DumpTrigger[];
  try {
    // A dump can end its process and so the whole job, which must not happen if a rank would be left out.
    triggers = [...new Set(words)].map((word) => new DumpTrigger(Number(word)));
  } catch (error) {
    return complain(error);
  }
  const cancel = new AbortController();
  process.once("SIGINT", () => cancel.abort()).once("SIGTERM", () => cancel.abort());
  const take = async (trigger: DumpTrigger): Promise<number> => {
    const ending = trigger.endsProcess
      ? "it, since it was started without skip_abort"
      : "its kernels, and its next CUDA call fails";
    console.error(`Waiting for the dump of process ${trigger.pid}. The driver then ends ${ending}.`);
    try {
      console.log(withoutControls(await trigger.take(cancel.signal)));
      return EXIT.taken;
    } catch (error) {
      return cancel.signal.aborted ? EXIT.failed : complain(error);
    }
  };
  return Math.max(...(await Promise.all(triggers.map(take))));
}
