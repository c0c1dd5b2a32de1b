import type { Redirection as RedirectionNode } from "unbash";
import type { Redirection, Word } from "./command.ts";
import { type Expander, expandUnsplit } from "./expand.ts";
import type { Scope } from "./scope.ts";

/** A redirection to or from a file, if that is what this is. Input goes into the scope, for the command to take. */
export function readRedirection(
  node: RedirectionNode,
  scope: Scope,
  expander: Expander,
  contentOf: (file: Word) => string | undefined,
): Redirection[] {
  if (node.type === "HereDoc") {
    scope.stdin = node.body.parts ? expandUnsplit(node.body, expander)[0]?.text : node.body.text;
    return [];
  }
  const [target] = node.target ? expandUnsplit(node.target, expander) : [];
  if (!target || (node.operator.endsWith("&") && /^[\d-]+$/.test(target.text))) return [];
  if (node.operator === "<<<" || node.operator === "<") {
    scope.stdin = node.operator === "<" ? contentOf(target) : target.text;
    scope.pipedFrom = target.source;
  }
  if (node.operator === "<<<") return [];
  const descriptor = node.descriptor?.type === "FileDescriptor" ? node.descriptor.value : undefined;
  return [{ operator: node.operator, descriptor, target }];
}
