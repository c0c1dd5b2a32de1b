import { FENCE_RULE, fenceAll } from "../../models/fence.ts";
import { paragraphs } from "../../text.ts";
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
    "The change and what it breaks are under review. Its stated purpose is what the author's intent, commit messages, changelog, docs and comments say that it does: a claim to test against the code. " +
    "If a plan is given, it is the contract: work that it requires and the code lacks, or that departs from it, is a finding.",
  plan:
    "You are reviewing a plan that another agent wrote, before any of it is built. Find where following it would fail. " +
    "Test what it says about the repository against the code itself. The planned code does not exist yet, so its absence is no finding: " +
    "a plan has dealt with a matter once it commits to the scope, an acceptance test and the behaviour on failure. " +
    "A fault already in the repository is a finding only if the plan relies on that code or makes the fault worse; any other is OUT-OF-SCOPE. " +
    "Leave to the implementer what any competent one would get right.",
};

const SEVERITY: Record<Mode, string> = {
  branch: `Rate a finding by what happens to the person who meets it, and not by how small the slip or its fix is.
- BLOCKER: ordinary use gives a wrong result, loses data, opens a security hole or cannot run.
- MAJOR: some legitimate use gives a wrong result, an unintended exception, a hang, a leak, lost data or a far higher cost. A use is legitimate if the docs, types or tests allow it, if it worked before, or if real callers or data will produce it. It need not be the common one: most bugs that users report are in a less common option, type, platform or order of events. A change that fails at its own stated purpose, in a case that the purpose covers, is MAJOR at least, even if that case was broken before too.
- MINOR: nobody gets a wrong outcome (wording, dead code, a missing test or doc, a little waste, a poorer error for what fails anyway), or it takes misuse or an input contrived to break it, or it rests on a guess about code or behaviour that you have not seen and do not know.
- OUT-OF-SCOPE: it matters only beyond the stakes, or it is an older fault that the change neither worsens nor claims to fix.
BLOCKER and MAJOR block, and cost the author another round. Ask: shown this failure, would the maintainer agree that the change has a bug and fix it, or answer "that is intended" or "nobody does that"? Block on the first only. A difference in behaviour that the change sets out to make is no fault, and nor is a further case that it never set out to handle.
An old flaw that new code copies or calls is rated as a new one if it thereby reaches a feature, caller or input that it did not reach before; say that the original has it too. If the code was only moved or reworded, and fails just where it failed before, it is OUT-OF-SCOPE.`,
  plan: `Rate a finding by what would happen if the plan were followed.
- FATAL: the plan cannot reach its goal, or rests on something false.
- MAJOR: it fails in a case that will plausibly arise under the stakes.
- MINOR: real, but nobody gets a wrong outcome from it.
- OUT-OF-SCOPE: it matters only beyond the stakes.
FATAL and MAJOR block, and cost the author another round.`,
};

const standard = (mode: Mode): string => `What counts as a finding
- It names a concrete input, state or sequence of events, and the wrong outcome that follows. Trace that through before you write it, and look for the guard, caller or test that would prove you wrong.
- title says what is wrong in one line; detail gives the trigger and the outcome in a few sentences; remedy gives the smallest fix. kind is defect (wrong now), risk (wrong under a condition that you name), gap (something needed is absent) or improvement.
- One cause is one finding, citing every place where it occurs. Once you find a fault, look for its siblings now, so that the author is not sent round once for each.
- The stakes say how the work is deployed, who is trusted and at what scale. With none stated, assume that it is used as its code and docs suggest, by people who mean no harm. Taste, style, extra hardening and what you merely suspect never block.
- No findings is a good answer for sound work; you have no quota. Put up to three specific things that you checked and found right in strengths.
- Do not repeat what is listed as already raised. A focus says where to look hardest, and does not excuse the rest.

Severity
${SEVERITY[mode]}`;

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
    : "You have no tools. Do not assume what an unseen file holds, and never block on a guess about one. Leave files_read empty if your answer has that field.";
}

const PERSPECTIVES: Record<Mode, Partial<Record<Lane, string>>> = {
  branch: {
    behaviour: `Your question: does the new code give the right answer for every input that it accepts?
1. Put the purpose in one sentence, and list the cases that it covers. Run each through the new code by hand. Look for a path, branch, overload or twin function that needed the same edit and did not get it.
2. For each value that an added line reads, list what it can really be, from its type, default, docs and callers: absent or null; zero, false or empty, where truthiness stands in for presence; negative, fractional or huge; one element, duplicates, the first and the last; each other type or subclass allowed; text with capitals, spaces, separators, special or non-ASCII characters; each other option switched on. Run the line on those that its author seems not to have had in mind.
3. For each added condition, bound, index and pattern, find an input that it wrongly lets in and one that it wrongly keeps out.
4. Check each added call against its callee, or what you know of that library: the name exists and is imported, the arguments are in order and all passed on, and the result is what this code takes it for.`,
    execution: `Your question: with valid input, what goes wrong on the second call, on a bad day or on another machine?
1. List the state that the change reads or writes: fields, globals, caches, defaults, files, the caller's own arguments. For each, find who else holds or changes it. Then call the code twice, on a second instance, on a copy, from within itself, and before set-up or after close. Look for what is stale, shared, changed in place, consumed once or never reset, and for a cache key that leaves something out.
2. At each added line that can throw, wait or return early, make it do so. See what is left half done or unreleased, which handler catches it, and whether that catches too much or too little.
3. Wherever it awaits, calls back or starts a thread, let something else run, finish first or be cancelled.
4. Move it: to the oldest runtime and dependencies that the project supports, another operating system, locale or time zone, without an optional dependency, or as it is packaged and imported.
5. Make the input large, deep or cyclic, and follow any that is untrusted to where it is run, opened or written.`,
    integrity: `Your question: what worked before this change, and no longer does?
1. Start from the removed lines. For each, say what it did, side effects included, and which inputs needed it: a guard, conversion, copy, default, fallback, order or special case. Find what does that now. Where one expression, call or library stands in for another, find an input on which the two differ.
2. Where lines were only added, find the existing calls that now take the new path or meet the new check, though the change was not meant for them.
3. For each name, signature, return value, exception, default or format that changed, visit everyone who relies on the old one: callers, subclasses and overrides, code that copies, compares or serialises it, data already stored, and outside users of a public interface.
4. Hold the new code to the rules that its neighbours keep: what do the other users of the same field or helper do that it does not?
5. Read edited tests as evidence: an expectation that was changed, loosened or removed marks behaviour that changed. Was that meant? Note docs that are now false.`,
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

const DIVISION: Record<Mode, string> = {
  branch:
    "Behaviour tries the new code on its purpose and its inputs; execution on state, failure and environment; integrity compares it with the old code and those who rely on that.",
  plan: "Domain asks whether it solves the problem; execution whether it can be built and shipped; integrity whether it fits the system and itself.",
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
  return paragraphs(
    `This is the census, the one full search for faults. Three reviewers share it, and yours is the ${lane} lane. ${DIVISION[mode]}`,
    PERSPECTIVES[mode][lane],
    "Nobody else will do this work, so do it for every part under review, the dull ones too, and do not stop at your first finding. " +
      "Leave the other lanes' searches to them, but report a blocking fault that you come across, whoever's it is.",
    mode === "plan" && lane === "integrity" && ONE_AUTHORITY,
    record.exists && duty,
    record.reweighing && REWEIGH,
  );
}

/** `edits` lists where the work has changed since the last round, and is absent if it has not. */
export function correctionTask(edits: string | undefined): string {
  return paragraphs(
    `This is a correction round, and a narrow one. ${ASSESS}`,
    "For each, replay its failure against the present text; a comment or a promise that it is fixed proves nothing. " +
      "Then check what the fixes themselves touched, and report anything that they broke. " +
      "Do not search the rest for new faults or raise the bar for old ones: a full review follows once nothing blocks.",
    edits === undefined
      ? "Nothing has been edited since the last round, so close a finding only if it was mistaken or is excused."
      : fenceAll({ "edited-since-the-last-round": edits }),
  );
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
