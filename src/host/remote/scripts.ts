/**
 * What runs in the far machine's POSIX shell. Nothing is installed there. `$folder` is private to the session, `$mark`
 * starts our own messages, and descriptors 4 to 7 belong to the program's terminal.
 */
import { quote } from "shlex";
import { remoteErrors } from "../../errors/remote";
import { removeDebuggerFiles } from "../debuggerFiles";
import type { EnvironmentChanges } from "../envFile";

/** Starts a line that the shell runs itself instead of passing it to the debugger. No MI command starts so. */
export const CONTROL = "!";

/** Prints the folder. The debugger needs a plain path. */
export const MAKE_FOLDER = `
case \${TMPDIR:-/tmp} in *[!A-Za-z0-9_./-]* | [!/]*) base=/tmp ;; *) base=\${TMPDIR:-/tmp} ;; esac
folder=$(mktemp -d "$base/lanewise-XXXXXX") && screen=$folder/none/none && {
  trap 'rm -rf "$folder"' EXIT
  trap exit HUP INT TERM PIPE
  echo "$folder"
}`;

/**
 * Prints the paths of the program's input and output, which reaches us on descriptor 8, the pipe's stderr. Only a
 * terminal makes a program flush each line, so \`script\` holds one open for as long as this shell keeps descriptor 7.
 */
export const OPEN_TERMINAL = `
mkfifo "$folder/keys" "$folder/named" "$folder/held" "$folder/screen" &&
exec 4<>"$folder/keys" 5<>"$folder/named" 7<>"$folder/held" && {
  exec 6<"$folder/held"
  {
    exec 7>&-
    SHELL=/bin/sh script -qfc 'trap "" INT QUIT TSTP; stty -ixon cols 120 rows 30; tty >&5; read _ <&6' /dev/null <&4 >&8
    echo >&5
  } >/dev/null 2>&1 &
  read -r screen <&5
  keys=$screen
  if [ ! -c "$screen" ]; then
    screen=$folder/screen keys=$folder/keys
    exec 7<>"$screen"
    cat 7>&- <"$screen" >&8 2>/dev/null &
  fi
  echo "$keys $screen"
}`;

/** A message to us. It goes through the terminal, so that it arrives after what the program has printed so far. */
export const tell = (words: string): string =>
  `{ said=$(printf '\\036%s%s' "$mark" ${words}); printf '%s\\n' "$said" >"$screen" || printf '%s\\n' "$said" >&8; } 2>/dev/null`;

/** Has the program end with the debugger, even if we are no longer there to end it, if the debugger did start it. */
export const claimProgram = (pid: number, otherwise: string): string =>
  [
    `: >"$folder/program"; stranger=; tool=$(cat "$folder/tool"); above=${pid}`,
    `while above=$(sed -n 's/^PPid:[[:space:]]*//p' "/proc/$above/status") && [ "$above" != "$tool" ]; do :; done`,
    `if [ "$above" = "$tool" ]; then echo ${pid} >"$folder/program"; else stranger=${pid}; ${tell(quote(otherwise))} & fi`,
  ].join("; ");

/** We may ask for a signal before we have heard that the process is somebody else's. A negative id names a group. */
export const signalUnlessStranger = (id: number, signal: string): string =>
  `[ "$stranger" = ${Math.abs(id)} ] || kill -s ${signal.slice(3)} -- ${id}`;

export const PASS_BYTES = "cat";
export const PASS_LINES = `
while IFS= read -r line; do
  case $line in
    '${CONTROL}'*) eval "\${line#?}" </dev/null >/dev/null 2>&1 ;;
    *) printf '%s\\n' "$line" ;;
  esac
done`;

/** Runs a tool on this shell's input. When that ends, however the link went, the tool and its program end too. */
export const serveTool = (command: string, passInput: string): string => `
{
  ${passInput}
  exec >/dev/null
  for _ in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15; do [ -e "$folder/ended" ] || sleep 0.1; done
  [ -e "$folder/ended" ] || kill -KILL "$(cat "$folder/tool")"
} 2>/dev/null | {
  sh -c 'echo $$ >"$0/tool"; exec "$@" 2>"$0/said"' "$folder" ${command} 4>&- 5>&- 6>&- 7>&- 8>&-
  code=$?
  : >"$folder/ended"
  [ ! -s "$folder/program" ] || kill -s KILL -- "-$(cat "$folder/program")"
  ${removeDebuggerFiles('"${TMPDIR:-/tmp}"', '$(cat "$folder/tool")')}
  ${tell(`"ended $code $(tail -c 2000 "$folder/said" | tr '\\n' '\\t')"`)}
} 2>/dev/null
exit`;

/** The same places as on this machine. A shell that ssh starts rarely has the toolkit on its PATH. */
export const findToolThere = (name: string): string => `
name=${quote(name)}
command -v -- "$name" || (
  for toolkit in "$CUDA_HOME" "$CUDA_PATH" "$CONDA_PREFIX" /usr/local/cuda $(ls -dv /usr/local/cuda-[0-9]* 2>/dev/null | tac) \\
    /opt/cuda $(ls -dv /opt/nvidia/hpc_sdk/Linux_*/[0-9]*.*/compilers 2>/dev/null | tac); do
    [ -n "$toolkit" ] && [ -x "$toolkit/bin/$name" ] && echo "$toolkit/bin/$name" && exit
  done
  false
)`;

/** A path as a shell word, in which only a leading `~/` means anything. */
export function pathWord(path: string): string {
  if (path === "~" || path.startsWith("~/")) return `"$HOME"${quote(path.slice(1) || "/")}`;
  return quote(path.startsWith("/") ? path : `./${path}`);
}

/** Writes any bytes from a command of one line. */
export function printBytes(bytes: Buffer): string {
  const escaped = bytes
    .toString("latin1")
    .replace(/[^\w ]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return `printf '${escaped}'`;
}

export function setVariables(changes: EnvironmentChanges): string {
  const commands = Object.entries(changes).map(([name, value]) => {
    if (!/^[A-Za-z_]\w*$/.test(name)) throw remoteErrors.badVariable(name);
    return value === null ? `unset ${name}` : `export ${name}=${quote(value)}`;
  });
  return [":", ...commands].join("\n");
}
