/**
 * A shell script that removes what a debugger has left in its temporary folder. Both arguments are shell words.
 * cuda-gdb keeps its own folder when it is killed. Even after a clean end, the driver's copy of its agent stays, and so
 * does the empty folder of the trial run that the toolkit's wrapper makes, a few process ids later. Its cuobjdump keeps
 * two files when it is ended, named after its own process id; nvcc's have the same stem, but higher numbers.
 */
export const removeDebuggerFiles = (temporaryFolder: string, pid: string): string => `(
  cd ${temporaryFolder} && pid=${pid} && [ "$pid" -gt 0 ] || exit
  rm -rf "cuda-dbg/$pid" "$pid"/session*/NvDebugAgent
  for session in "$pid"/session*; do rmdir "$session" && rmdir "$pid"; done
  for stem in tmpxft_*_00000000; do
    id=\${stem#*_} && stat=/proc/$(printf %d "0x\${id%_*}")/stat && set -- "$stem"-[1-9]* || continue
    [ -O "$stem" ] && [ ! -e "$1" ] && ! grep -qv ") . [0-9]* $pid " "$stat" && rm -f "$stem" "$stem-0"
  done
  cd ./cuda-dbg && for trial in *; do
    [ "$trial" -gt "$pid" ] && [ "$trial" -lt $((pid + 200)) ] && [ ! -e "/proc/$trial" ] && rmdir "$trial"
  done
) >/dev/null 2>&1`;
