import { FENCE_RULE, fenceAll } from "../../models/fence.ts";
import { CITATION_RULE } from "../citations.ts";
import type { Mode } from "../findings.ts";
import { PACKET_GUIDE } from "../source/packet.ts";

export const LANES = {
  branch: ["behaviour", "execution", "integrity"],
  plan: ["domain", "execution", "integrity"],
} as const;
export type Lane = (typeof LANES)[Mode][number];

const TASK: Record<Mode, string> = {
  branch:
    "You are reviewing a code change that another agent wrote, before it is merged. Find what will really go wrong. " +
    "The change and what it breaks are under review; older faults that it neither touches nor worsens are OUT-OF-SCOPE. " +
    "What the author says the change does is a claim to test against the code. " +
    "If a plan is given, it is the contract: work that it requires and the code lacks, or that departs from it, is a finding.",
  plan:
    "You are reviewing a plan that another agent wrote, before any of it is built. Find where following it would fail. " +
    "Test what it says about the repository against the code itself. The planned code does not exist yet, so its absence is no finding: " +
    "a plan has dealt with a matter once it commits to the scope, an acceptance test and the behaviour on failure. " +
    "A fault already in the repository is a finding only if the plan relies on that code or makes the fault worse; any other is OUT-OF-SCOPE. " +
    "Leave to the implementer what any competent one would get right.",
};

const WORST: Record<Mode, string> = {
  branch: "BLOCKER: in ordinary use it gives wrong results, loses data, opens a security hole or cannot run.",
  plan: "FATAL: the plan cannot reach its goal, or rests on something false.",
};

const standard = (mode: Mode): string => `What counts as a finding
- It names a concrete input, state or sequence of events, and the wrong outcome that follows. Trace that through before you write it, and look for the guard, caller or test that would prove you wrong.
- title says what is wrong in one line; detail gives the trigger and the outcome in a few sentences; remedy gives the smallest fix. kind is defect (wrong now), risk (wrong under a condition that you name), gap (something needed is absent) or improvement.
- One cause is one finding, citing every place where it occurs. Once you find a fault, look for its siblings now, so that the author is not sent round once for each.
- ${WORST[mode]} MAJOR: it fails in a case that will plausibly arise under the stakes. These two block, and cost the author another round. MINOR: real, but safe to ship. OUT-OF-SCOPE: it matters only beyond the stakes.
- The stakes say how the work is deployed, who is trusted and at what scale. With none stated, assume a small tool run by trusted people. Taste, style, extra hardening and what you merely suspect never block.
- No findings is a good answer for sound work; you have no quota. Put up to three specific things that you checked and found right in strengths.
- Do not repeat what is listed as already raised. A focus says where to look hardest, and does not excuse the rest.`;

const COVERAGE =
  "Cover each of these as far as it applies: whether the work is complete; its premises; how data is transformed; whoever consumes the result; " +
  "recovery from failure; tests; docs and operations; consistency with the rest; and whether the solution is in proportion to the problem.";

const ONE_AUTHORITY =
  "Also look for one rule that the plan states as authoritative in several places, since such copies drift apart.";

const PATTERNS =
  "If one line of text is enough to tell a violation, give pattern (a POSIX extended regular expression for git grep, with no \\d or lookaround, that matches violations and no correct code) " +
  'and pathspec (one literal file or folder, or "."); the server then runs it every round and closes the class when nothing matches, though its finding is still yours to close. Otherwise leave those null and give';

const tracking = (mode: Mode): string => `The record
This review goes on over rounds, and the record of earlier ones is given if there is any. Whatever you leave unmentioned stays as it is.
- A recorded finding keeps its id. If it is still wrong, or wrong again, put it in findings with that id, saying what remains and citing the present lines. Never file it as new.
- To close one, put it in closed_findings with the reason and a citation of what now stands there. Any fix that removes the failure will do, whatever remedy was suggested. Close it too if it was mistaken. Its severity cannot be lowered: if only something slight is left, close it and file that as a new MINOR.
- A class is a rule that several places break or could break. Most findings are one-offs, with class null. For a rule, add an entry to new_classes and file one finding that cites all its sites. The invariant states the requirement, not your preferred fix. ${mode === "branch" ? PATTERNS : "Leave pattern and pathspec null, and give"} procedure (how to check it) and members (a short, stable name for each site or case to inspect; the list is then fixed).
- A class with members closes only when you list it in satisfied_classes, with a citation for each of exactly those members. Closing its finding is not enough. A class whose pattern or members are wrong is superseded by a new one with replaces set.
- A conceded finding was argued and withdrawn. Leave it alone, unless you have evidence that the concession did not consider: then set challenges to its id and quote that evidence. Exempted matches were accepted by the author; file one as a one-off only if it does real harm.`;

export function instructionsFor(mode: Mode, tracked: boolean): string {
  const parts = [
    TASK[mode],
    standard(mode),
    tracked ? tracking(mode) : "",
    `Citations\n${CITATION_RULE} ${PACKET_GUIDE}`,
    FENCE_RULE,
  ];
  return parts.filter(Boolean).join("\n\n");
}

/** Says what the reviewer can see, so that it neither guesses at the rest nor fails to look. */
export function describeAccess(explores: boolean): string {
  return explores
    ? "Your working folder is a read-only copy of the repository as it stands under review. Search it and open whatever you need. Read each file that is listed as not shown because it did not fit or is too large, and name it in files_read if your answer has that field."
    : "You can see only what is given here. Do not assume what an unseen file holds, and never block on a guess about one. Leave files_read empty if your answer has that field.";
}

const PERSPECTIVES: Record<Mode, Partial<Record<Lane, string>>> = {
  branch: {
    behaviour:
      "You stand for whoever calls this code. Work from the outside in: first decide from names, docs, tests and the stated intent what each changed entry point promises, then run real values through it by hand. " +
      "Take the ordinary case, then the empty, the first and last, the duplicate, the huge and the oddly encoded. Watch units, rounding, order and the sense of each condition. Ask what worked before and now does not.",
    execution:
      "You are on call for this code tonight. Suppose that it has already failed, and work out how. Stop it between each pair of side effects and see what is left behind. " +
      "Make each thing that it waits for fail, stall or answer twice. Run two copies at once. Follow each error to whoever sees it, and each resource to its release. Then deploy it over existing data and settings, and roll it back.",
    integrity:
      "You maintain the rest of this repository. Work from the change outwards: for each name, signature, format or assumption that it alters, find all who rely on the old one. " +
      "Follow outside input to wherever it is trusted. Look for rules that the surrounding code keeps and the change breaks, for docs that are now false, and for tests that would still pass with the code broken.",
  },
  plan: {
    domain:
      "You know this problem better than the author does. Ask whether the plan solves what it sets out to: list what must be true for it to work, stated or not, and check each against the code. " +
      "Walk real users and real data through the finished design, awkward cases included. Ask whether something that already exists, or something much simpler, would do.",
    execution:
      "You must build and ship this tomorrow, and cannot ask the author anything. Take the steps in order: does each have what it needs, and does the system still work after it? " +
      "Look for the step that hides the hard part, for migration of existing data, for what happens when a step fails halfway, for the way back, and for how anyone would know that it is done.",
    integrity:
      "You maintain the system that this plan lands in. Read the plan against itself for statements that cannot both hold, and against the code for consumers, formats and guarantees that it overlooks. " +
      "Follow outside input to wherever it would be trusted, and ask whether the promised tests could fail.",
  },
};

const ASSESS =
  "Account for every open finding and open class in the record: close it with evidence, or restate it with what remains. Check that closed classes still hold.";

const REWEIGH =
  "The stakes have changed since the record was made. Weigh each open finding against the new ones: this once, restating a finding may lower its severity.";

const wholeOf = (mode: Mode): string => (mode === "plan" ? `${COVERAGE} ${ONE_AUTHORITY}` : COVERAGE);

export function laneTask(mode: Mode, lane: Lane, record: { exists: boolean; reweighing: boolean }): string {
  const duty =
    lane === "integrity"
      ? ASSESS
      : "Another lane assesses the record, so leave closed_findings and satisfied_classes empty.";
  return [
    `This is the census, the one full search for faults, so report all that you find. Three reviewers read everything separately, and yours is the ${lane} lane.`,
    PERSPECTIVES[mode][lane],
    `${wholeOf(mode)} Do so from your own standpoint, but report a serious fault even if it seems another lane's.`,
    record.exists && duty,
    record.reweighing && REWEIGH,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** `edits` lists where the work has changed since the last round, and is absent if it has not. */
export function correctionTask(edits: string | undefined): string {
  return [
    `This is a correction round, and a narrow one. ${ASSESS}`,
    "For each, replay its failure against the present text; a comment or a promise that it is fixed proves nothing. " +
      "Then check what the fixes themselves touched, and report anything that they broke. " +
      "Do not search the rest for new faults or raise the bar for old ones: a full review follows once nothing blocks.",
    edits === undefined
      ? "Nothing has been edited since the last round, so close a finding only if it was mistaken or is excused."
      : fenceAll({ "edited-since-the-last-round": edits }),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function finalTask(mode: Mode): string {
  return [
    "This is the final review. Nothing is known to block, and if you find nothing that does, the work is accepted exactly as it stands.",
    `Read all of it afresh: as its user, as whoever must run it, and as the maintainer of what surrounds it. ${wholeOf(mode)}`,
    "Check that closed findings and classes are still fixed, and that the fixes agree with each other. " +
      "Block only on a failure that you can demonstrate. Being the last reviewer is no reason to promote a small point, nor to pass over a real one.",
  ].join("\n\n");
}

export const EDIT_TASK = [
  "This work was reviewed in full and accepted, and has since had a small edit. Only what the edit touched is shown as under review. If you find nothing that blocks, the work is accepted again exactly as it stands.",
  "Check that the edit is right, that it breaks nothing which relies on the lines it touches, and that it brings back no closed finding. " +
    "The stated intent and any plan describe the whole work, most of which you are not shown, so do not report that the edit fails to deliver them; do report an edit that goes against them.",
].join("\n\n");

export function oneShotTask(mode: Mode, blockersOnly: boolean): string {
  const task = `This is the only review. Read everything as its user, as whoever must run it, and as the maintainer of what surrounds it. ${wholeOf(mode)}`;
  return blockersOnly
    ? `${task}\n\nThe work has been reviewed twice already, so report only findings that block.`
    : task;
}

export const MERGE_INSTRUCTIONS = `Three reviewers examined the same work separately. Group those of their findings that are one problem, so that the author sees it once.

Findings belong together if they have one cause and one fix would settle them all, or if they are sites that break the same stated rule. Different faults on the same line do not. When in doubt, keep them apart.
For each group of two or more, give the labels, and write one title, detail and remedy that lose no trigger or consequence that a member names. Add nothing of your own.
You do not judge whether findings are right. Those that you leave out are kept as they are, and a group keeps its gravest severity and all its citations. A finding with a "Tied to record" line restates one from an earlier round, which has that id. Two that give different ids there cannot be grouped; a finding without the line can join any group.

${FENCE_RULE}`;
