/** "Don't push" is an order for now, and "never push" a rule. It stands alone, since every prompt is tested with it. */
export const LASTING = /\b(?:never|always|ever|from now on|going forward)\b/i;
