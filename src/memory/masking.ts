import { maskCommand, maskSecrets, replaceMasks } from "../secrets/mask.ts";
import type { Guards } from "./memory.ts";

interface Texts {
  content: string;
  origin: string;
  tags?: string[] | undefined;
  guards?: Guards | null | undefined;
}

/** A memory as it may be stored, and whether it held a secret. */
export function maskMemory<T extends Texts>(given: T): { memory: T; masked: boolean } {
  const { content, origin, tags, guards } = given;
  const memory = {
    ...given,
    content: maskSecrets(content),
    origin: maskSecrets(origin),
    ...(tags && { tags: tags.map(maskSecrets) }),
    ...(guards && { guards: maskGuards(guards) }),
  };
  return { memory, masked: JSON.stringify(memory) !== JSON.stringify(given) };
}

function maskGuards(guards: Guards): Guards {
  const masked = { ...guards };
  if (guards.commands)
    masked.commands = guards.commands.flatMap((glob) => widen(glob, maskSecrets(maskCommand(glob))));
  for (const list of ["added_text", "message_text"] as const)
    if (guards[list]) masked[list] = guards[list].flatMap((phrase) => widen(phrase, maskSecrets(phrase)));
  // These paths only said where the text may not go.
  if (guards.added_text?.length && !masked.added_text?.length) delete masked.paths;
  return masked;
}

/** A mask would match nothing, so a wildcard takes its place. A guard left with nothing else would hold all. */
function widen(glob: string, masked: string): string[] {
  if (masked === glob) return [glob];
  const wider = replaceMasks(masked, "*");
  return /\w/.test(wider) ? [wider] : [];
}
