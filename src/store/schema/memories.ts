export const MEMORIES = "";
