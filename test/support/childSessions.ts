import { DebugSession } from "./debugSession";

/** A session whose client takes `startDebugging`. `next` gives the configuration that the adapter has asked for. */
export async function launchParent(t, config, breakpoints = {}, options = {}) {
  const session = await DebugSession.launch(t, config, breakpoints, {
    client: { supportsStartDebuggingRequest: true },
    onOpened: (opened) => (opened.onReverseRequest = () => ({ success: true })),
    ...options,
  });
  const next = async () =>
    (await session.take("startDebugging", ({ command }) => command === "startDebugging")).arguments.configuration;
  const twoRanks = async () => [await next(), await next()].sort((a, b) => a.name.localeCompare(b.name));
  return { session, next, twoRanks };
}
