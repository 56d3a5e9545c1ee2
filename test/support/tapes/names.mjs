// What differs from run to run stands on a tape as a `${name}`.

/** Puts names in place of this run's folders, terminal and program. */
export function withNames(line) {
  return line
    .replaceAll(process.env.TAPE_PROGRAM, "${program}")
    .replaceAll(process.env.TAPE_ROOT, "${root}")
    .replace(/\/[\w./-]*\/lanewise-\w{6}\/([a-z]+)\d*/g, "${scratch}/$1")
    .replace(/\/[\w./-]*\/cuda-dbg\/\d+\/session\d+/g, "${modules}")
    .replace(/(?<=-data-write-memory-bytes \w+ )\w*2f6c616e65776973652d\w*/, "${path in hex}")
    .replace(/\/dev\/pts\/\d+/g, "${terminal}")
    .replace(/(?<=pid="|-target-attach )\d+/, "${pid}");
}

export function withValues(line, values) {
  return line.replace(/\$\{(\w+)\}/g, (written, name) => values[name] ?? written);
}

/** The file that a command tells the debugger to write. */
export function dumpedFile(command) {
  return /dump binary (?:value|memory) (\S+)/.exec(command)?.[1];
}
