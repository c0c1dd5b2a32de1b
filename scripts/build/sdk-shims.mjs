// Replaces the MCP SDK's Node shims, whose JSON Schema validator is a third of its size. The SDK uses
// that only for elicitation, which Backsight never asks for.
const { process } = globalThis;

export { process };

export class DefaultJsonSchemaValidator {
  getValidator() {
    throw new Error("The JSON Schema validator is not part of this build.");
  }
}
