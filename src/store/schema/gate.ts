export const GATE = "";
