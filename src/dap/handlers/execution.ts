import type { DebugProtocol } from "@vscode/debugprotocol";
import type { StepKind } from "../../session/execution/motions";
import type { Handler, Handlers } from "../handler";

function step(kind: StepKind): Handler {
  return {
    precedesEvents: true,
    async run({ session, threadIds }, { threadId, granularity, singleThread }: DebugProtocol.NextArguments) {
      session.requireLive();
      const owner = await threadIds.ownerOf(session, threadId);
      await session.step(kind, owner, granularity === "instruction", singleThread ? "frozen" : undefined);
    },
  };
}

export const executionHandlers: Handlers = {
  next: step("over"),
  stepIn: step("in"),
  stepOut: step("out"),
  continue: {
    precedesEvents: true,
    async run({ session }) {
      await session.resume();
      return { allThreadsContinued: true };
    },
  },
  pause: {
    precedesEvents: true,
    run: async ({ lifecycle }) => (await lifecycle.settled())?.execution.pause(),
  },
};
