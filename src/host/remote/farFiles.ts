/** Finds and checks, on the far machine, what a configuration names. */
import { posix } from "node:path";
import { quote } from "shlex";
import { launchErrors } from "../../errors/launch";
import { remoteErrors } from "../../errors/remote";
import type { DumpFiles } from "../dumpFile";
import type { Link } from "./link";
import { findToolThere, pathWord } from "./scripts";

const absolute = (path: string): string =>
  `path=${pathWord(path)}; case $path in /*) ;; *) path=$PWD/\${path#./} ;; esac`;

function findPath(link: Link, path: string, test: string): Promise<string | undefined> {
  return link.find(`${absolute(path)}; ${test} && printf %s "$path"`);
}

/** Returns the folder's whole path. */
export async function enterFolder(link: Link, path: string): Promise<string> {
  const entered = await link.find(`cd ${pathWord(path)} && pwd`);
  if (!entered) throw remoteErrors.missing("cwd", path, link.name, "Name a folder on that machine.");
  return entered;
}

/** A bare name that is not in the working folder is looked for on PATH and in the toolkit. */
async function findExecutable(link: Link, path: string, fromFolder = true): Promise<string | undefined> {
  const isBare = !path.includes("/");
  const given = isBare && !fromFolder ? undefined : await findPath(link, path, '[ -f "$path" ] && [ -x "$path" ]');
  return given ?? (isBare ? link.find(findToolThere(path)) : undefined);
}

export async function requireProgram(link: Link, attribute: string, path: string): Promise<string> {
  const found = await findExecutable(link, path);
  if (!found) throw remoteErrors.missing(attribute, path, link.name, "Name an executable on that machine.");
  return found;
}

export async function requireTool(link: Link, usual: string, attribute: string, named?: string): Promise<string> {
  const found = await findExecutable(link, named ?? usual, false);
  if (found) return found;
  if (!named) throw remoteErrors.noTool(usual, link.name, attribute);
  throw remoteErrors.missing(
    attribute,
    named,
    link.name,
    `Name an executable there, or remove it to search for ${usual}.`,
  );
}

/** The toolkit's cuda-gdb picks a build by the Python that it finds; the minimal build beside it needs none. */
export function minimalInPlaceOf(link: Link, path: string): Promise<string | undefined> {
  return link.find(`path=${quote(path)}; minimal=$(dirname "$(readlink -f "$path")")/cuda-gdb-minimal
[ -x "$minimal" ] && ! TMPDIR=$folder "$path" --version >/dev/null 2>&1 && echo "$minimal"`);
}

export async function programOfFarProcess(link: Link, pid: number): Promise<string | undefined> {
  if (!(await link.ask(`[ -d /proc/${pid} ]`)).succeeded) throw launchErrors.noProcess(pid);
  return link.find(`readlink -e /proc/${pid}/exe`);
}

async function requireFile(link: Link, attribute: string, path: string): Promise<string> {
  const found = await findPath(link, path, '[ -f "$path" ] && [ -r "$path" ]');
  if (!found) throw remoteErrors.missing(attribute, path, link.name, "Name a file on that machine.");
  return found;
}

export async function stageFarDump(link: Link, path: string, hostCore?: string, program?: string): Promise<DumpFiles> {
  const [dump, core] = [posix.join(link.folder, "dump.nvcudmp"), posix.join(link.folder, "host.core")];
  const { succeeded, text } = await link.ask(`path=${quote(await requireFile(link, "coreFile", path))}
case $(od -An -tx1 -N2 "$path") in
  *'1f 8b') gzip -dc <"$path" >${dump} ;;
  *'fd 37') xz -dc <"$path" >${dump} ;;
  *) ln -s "$path" ${dump} ;;
esac`);
  if (!succeeded) throw launchErrors.dumpWontOpen(path, text);
  if (!hostCore) return { dump, lacks: [] };
  await link.require(
    "Linking the host core",
    `ln -s ${quote(await requireFile(link, "hostCoreFile", hostCore))} ${core}`,
  );
  return { dump, lacks: [], host: { name: hostCore, core, program: program && (await findExecutable(link, program)) } };
}
