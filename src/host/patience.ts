/** Aborted with `signal`, or after a time. In Node 20, `AbortSignal.any` lets a timeout be collected before it fires. */
export function withTimeLimit(signal: AbortSignal, limitMs: number | undefined): AbortSignal {
  const limit = new AbortController();
  if (signal.aborted) return signal;
  signal.addEventListener("abort", () => limit.abort(signal.reason));
  if (limitMs !== undefined) setTimeout(() => limit.abort(new Error("it took too long")), limitMs).unref();
  return limit.signal;
}
