/** Console lines that only repeat an MI event, and would also betray stops that the user never sees. */
const CHATTER = [
  /^\s*$/,
  /^\[(New |Thread |Detaching after|Inferior \d|Switching |Current )/,
  /^(Using host libthread_db|Reading symbols from|Run till exit|Value returned is|Opening GPU coredump)/,
  /^(Thread \d+.* hit |CUDA thread hit )?(Temporary breakpoint|Breakpoint|(application )?kernel entry)\b.*,/,
  /^(Thread \d+.* hit )?Catchpoint \d+$|^ {2}Inferior loaded |^ {4}\/.*\.so[.\d]*$/,
  /^(Thread \d+.*|Program) (received signal|stopped\.)/,
  /^(Thread \d+.* hit )?(Hardware .*w|W)atchpoint \d+:|^(Old value|New value|Value) = /,
  /^(0x[\da-f]+\t)?\d+\t/,
  /^(#\d+ +)?0x[\da-f]+ in |\) at .+:\d+$/,
  /^(warning: )?\d+\s.*: No such file or directory\.?$/,
  // An attach is answered with a few bytes of freed memory for a token, and one of them may end the line.
  /^[^]{0,16}\^(running|done)$/,
  /^(?=[^]{1,8}$)[^]*[\p{Cc}\ufffd]/u,
];

export function isChatter(line: string): boolean {
  return CHATTER.some((pattern) => pattern.test(line));
}
