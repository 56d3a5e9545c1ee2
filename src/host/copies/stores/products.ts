/**
 * ptxas fuses a product with the sums that use it, but not across a branch, and the two round differently. A check
 * brings branches, so a product that it parts from its sum is computed again behind it.
 */
import { membersOf, type FunctionBody, type Statement } from "./statements";

const isUnrounded = ({ modifiers }: Statement): boolean =>
  modifiers.some((each) => /^b?f(16|32|64)/.test(each)) && !modifiers.some((each) => /^r[nzmp]$/.test(each));

/** The statements to repeat, by the sum that they go before. `parting` are those that get branches. */
export function partedProducts({ statements }: FunctionBody, parting: Set<Statement>): Map<Statement, Statement[]> {
  const repeats = new Map<Statement, Statement[]>();
  const namesIn = (statement: Statement, operands: string[]): string[] =>
    operands.flatMap(membersOf).map((operand) => statement.resolve(operand));
  const resultsOf = (statement: Statement): string[] => namesIn(statement, statement.operands.slice(0, 1));
  const inputsOf = (statement: Statement): string[] => namesIn(statement, statement.operands.slice(1));
  const users = new Map<string, Statement[]>();
  for (const statement of statements)
    for (const input of inputsOf(statement)) users.set(input, [...(users.get(input) ?? []), statement]);
  /** Each way from a product to a sum, through negations and moves. Nothing if it has any other use. */
  const waysFrom = (way: Statement[], last: Statement): Statement[][] | undefined => {
    const ways = (users.get(resultsOf(last).join()) ?? []).map((user) => {
      if (user.block !== last.block || user.start <= last.start) return undefined;
      if (/^(add|sub)$/.test(user.name) && isUnrounded(user)) return [[...way, user]];
      return /^(neg|mov)$/.test(user.name) ? waysFrom([...way, user], user) : undefined;
    });
    return ways.includes(undefined) ? undefined : ways.flatMap((each) => each ?? []);
  };
  for (const product of statements.filter((each) => each.name === "mul" && isUnrounded(each))) {
    for (const way of waysFrom([product], product) ?? []) {
      const sum = way.pop() ?? product;
      const between = statements.slice(statements.indexOf(product), statements.indexOf(sum));
      const keepsInputs = !between.some((each) => resultsOf(each).some((name) => inputsOf(product).includes(name)));
      if (keepsInputs && between.some((each) => parting.has(each)))
        repeats.set(sum, [...(repeats.get(sum) ?? []), ...way]);
    }
  }
  return repeats;
}
