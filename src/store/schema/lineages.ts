export const LINEAGES = "";
