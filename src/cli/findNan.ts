/** `lanewise find-nan`. */
import { parseArgs } from "node:util";
import { describeSearch, findFirstNan, type Sought } from "../diagnose/firstNan/search";
import { messageOf, UserError } from "../errors/userError";
import { planLaunch } from "../host/launchPlan";
import { parseLaunchConfig } from "../input/launch";
import { withoutControls } from "../protocol/plainText";

const FORM = "find-nan [--json] [--inf] [--kernels LIST] -- PROGRAM [ARGUMENT…]";
const EXIT = { nothingFound: 0, found: 1, usage: 2, failed: 3 };

function parse(args: string[]): { command: string[]; json: boolean; sought: Sought } {
  const options = { json: { type: "boolean" }, inf: { type: "boolean" }, kernels: { type: "string" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (positionals.length === 0) throw new UserError("Name a program.");
  return {
    command: positionals,
    json: values.json ?? false,
    sought: { kinds: values.inf ? ["nan", "inf"] : ["nan"], kernels: values.kernels },
  };
}

export async function runFindNan(args: string[]): Promise<number> {
  let request: ReturnType<typeof parse>;
  try {
    request = parse(args);
  } catch (error) {
    console.error(`${messageOf(error)}\nUsage: lanewise ${FORM}`);
    return EXIT.usage;
  }
  const {
    command: [program, ...rest],
    json,
    sought,
  } = request;
  const cancel = new AbortController();
  process.once("SIGINT", () => cancel.abort()).once("SIGTERM", () => cancel.abort());
  try {
    const plan = planLaunch(parseLaunchConfig({ program, args: rest, cwd: process.cwd() }).config);
    const print = (text: string): void => void process.stderr.write(text);
    const search = await findFirstNan(plan, sought, { print, input: process.stdin, cancel: cancel.signal });
    console.log(
      json ? JSON.stringify(search, undefined, 2) : withoutControls(describeSearch(search, sought).join("\n")),
    );
    return search.findings.length > 0 ? EXIT.found : search.caveats.length > 0 ? EXIT.failed : EXIT.nothingFound;
  } catch (error) {
    if (!(error instanceof UserError) && !cancel.signal.aborted) throw error;
    console.error(cancel.signal.aborted ? "The run was cancelled." : withoutControls(messageOf(error)));
    return EXIT.failed;
  } finally {
    process.stdin.destroy();
  }
}
