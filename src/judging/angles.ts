export const ANGLE_NAMES = ["invert", "actor", "horizon", "assumption", "class"] as const;

export type Angle = (typeof ANGLE_NAMES)[number];

/** The ways of turning a problem round. */
export const ANGLES: Record<Angle, string> = {
  invert: "Reverse the goal. What if the opposite were wanted, or what would make this worse for certain?",
  actor: "Pick someone else whom this touches, name them, and state the problem as they meet it.",
  horizon: "Move to a far shorter or far longer timescale, and say which. What is the problem there?",
  assumption: "Name the premise that the statement leans on most, and suppose that it is false.",
  class: "Treat it as a different kind of problem, one with known remedies of its own, and name the kind.",
};
