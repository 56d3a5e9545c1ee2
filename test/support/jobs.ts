// The programs are in test/fixtures/programs/jobs, each with its right answer on its first line.
import { dirname, join } from "node:path";
import { DebugSession } from "./debugSession";
import { compile, lineOf, PROGRAMS } from "./programs";
import { realPython } from "./python";
import { closedPort } from "./sshServer";

export const program = realPython();
export const torchrun = join(dirname(program), "torchrun");
export const ranksHere = async (count) => [
  `--nproc-per-node=${count}`,
  "--master-addr=127.0.0.1",
  `--master-port=${await closedPort()}`,
];
export const job = (name) => join(PROGRAMS, "jobs", name);
export const library = () => compile("jobs/lib.cu", ["-shared", "-Xcompiler", "-fPIC"]);
export const placeOf = ({ source, line }) => [source?.path, line];
export const tagged = (name, tag) => [job(name), lineOf(job(name), tag)];
export const firstOwn = (frames) => frames.find(({ presentationHint }) => presentationHint === "normal");

export async function stopIn(t, args, config = {}, breakpoints = {}) {
  const session = await DebugSession.launch(t, { program, args, ...config }, breakpoints);
  session.patienceMs = 120_000;
  await session.stopped();
  return session;
}
