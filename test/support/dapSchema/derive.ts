/**
 * Turns the declarations of @vscode/debugprotocol, which are generated from the protocol's JSON schema, back into one.
 * They do not tell integers from other numbers; in the protocol only a percentage may have a fraction.
 */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";

// At run time, since the compiler is too large to bundle. From version 7 on it has no such interface.
const load = createRequire(resolve("package.json"));
const ts = load("@typescript/typescript6");
const PACKAGE = resolve("node_modules/@vscode/debugprotocol");
const KEYWORDS = {
  [ts.SyntaxKind.StringKeyword]: { type: "string" },
  [ts.SyntaxKind.NumberKeyword]: { type: "integer" },
  [ts.SyntaxKind.BooleanKeyword]: { type: "boolean" },
  [ts.SyntaxKind.AnyKeyword]: {},
};

const reference = (name) => ({ $ref: `#/definitions/${name.text}` });

function objectOf(members) {
  const schema: any = { type: "object", properties: {}, required: [] };
  for (const member of members) {
    if (ts.isIndexSignatureDeclaration(member)) {
      schema.additionalProperties = schemaOf(member.type);
      continue;
    }
    const name = member.name.text;
    schema.properties[name] = name === "percentage" ? { type: "number" } : schemaOf(member.type);
    if (!member.questionToken) schema.required.push(name);
  }
  return schema;
}

function unionOf(schemas) {
  if (schemas.every((each) => each.enum)) return { enum: schemas.flatMap((each) => each.enum) };
  // Beside `string`, literals are only suggestions.
  const isOpen = schemas.some((each) => each.type === "string");
  const kept = schemas.filter((each) => !isOpen || typeof each.enum?.[0] !== "string");
  return kept.length === 1 ? kept[0] : { anyOf: kept };
}

function schemaOf(node) {
  if (node.kind in KEYWORDS) return KEYWORDS[node.kind];
  if (ts.isLiteralTypeNode(node)) return { enum: [ts.isStringLiteral(node.literal) ? node.literal.text : null] };
  if (ts.isParenthesizedTypeNode(node)) return schemaOf(node.type);
  if (ts.isArrayTypeNode(node)) return { type: "array", items: schemaOf(node.elementType) };
  if (ts.isTypeReferenceNode(node)) return reference(node.typeName);
  if (ts.isTypeLiteralNode(node)) return objectOf(node.members);
  if (ts.isUnionTypeNode(node)) return unionOf(node.types.map(schemaOf));
  throw new Error(`No schema is known for a ${ts.SyntaxKind[node.kind]}.`);
}

function definitionOf(declaration) {
  if (ts.isTypeAliasDeclaration(declaration)) return schemaOf(declaration.type);
  const bases = declaration.heritageClauses?.[0].types.map(({ expression }) => reference(expression));
  return bases ? { allOf: [...bases, objectOf(declaration.members)] } : objectOf(declaration.members);
}

/** The text of schema.json, with a line for each definition. */
export function deriveSchema() {
  const read = (name) => readFileSync(resolve(PACKAGE, name), "utf8");
  const source = ts.createSourceFile("dap.d.ts", read("lib/debugProtocol.d.ts"), ts.ScriptTarget.Latest);
  const definitions = source.statements
    .find(ts.isModuleDeclaration)
    .body.statements.map((each) => `"${each.name.text}": ${JSON.stringify(definitionOf(each))}`);
  const { name, version } = JSON.parse(read("package.json"));
  const credit = `Derived by derive.ts from ${name} ${version}. ${read("License.txt").replace(/\s+/g, " ").trim()}`;
  return `{\n"$comment": ${JSON.stringify(credit)},\n"definitions": {\n${definitions.join(",\n")}\n}\n}\n`;
}
