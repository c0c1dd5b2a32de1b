export const FLAGS = "";
