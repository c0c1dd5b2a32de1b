import { expect, it } from "vitest";
import { findPairs } from "../../../src/checkpoints/watch/candidates.ts";
import { fakeAnthropic } from "../../../testbed/anthropic.ts";
import { connect } from "../../../testbed/product.ts";
import { edit, say, shell, user, writeTranscript } from "../../../testbed/transcript.ts";
import { objection, reading } from "../../../testbed/watch-script.ts";
import { sessionOf } from "../session.ts";
import { watched } from "./support.ts";

const EARLIER = "The invoice migration does not touch the customers table.";
const FINAL = "The invoice migration touches the customers table.";
const contradiction = (about) => objection("", { kind: "contradiction", about });

async function reviewing(answer, passes) {
  const requests = [];
  const api = await fakeAnthropic((request) => {
    requests.push(JSON.stringify(request));
    return { json: answer };
  });
  const server = await connect({
    env: {
      ...api.env,
      BACKSIGHT_WATCH_WAIT_SECONDS: "45",
      ...(passes && { BACKSIGHT_HOOK_PASSES_PER_DAY: `${passes}` }),
    },
  });
  return {
    server,
    requests,
    turn(script, message, sessionId = "s") {
      const path = writeTranscript(
        server.box.join("s.jsonl"),
        "claude-code",
        [user("Go."), ...script, say(message)],
        { sessionId },
      );
      return server.call("checkpoint_turn", {
        session_id: sessionId,
        transcript_path: path,
        final_message: message,
      });
    },
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      await api[Symbol.asyncDispose]();
    },
  };
}

it.each([
  [EARLIER, 1],
  [FINAL.replace("touches", "also touches"), 0],
  ["Let me check that the invoice migration does not touch the customers table.", 0],
  ["The login page does not use the customers table.", 0],
])("pairs %j with the final statement %i times", async (earlier, count) => {
  expect(findPairs(FINAL, (await sessionOf([say(earlier), shell("ls"), say(FINAL)])).steps)).toHaveLength(
    count,
  );
});

it("calls no model by default", async () => {
  await using hooks = await reviewing(reading(contradiction("pair-1")));
  expect((await hooks.turn([say(EARLIER), shell("ls")], FINAL)).verdict).toBe("silence");
  expect(hooks.requests).toEqual([]);
});

it("asks only about candidates, with secrets masked, up to the day's limit", async () => {
  await using hooks = await reviewing(reading(contradiction("pair-1"), contradiction("pair-9")), 1);
  const script = [say(EARLIER), shell("./show-config", "API_TOKEN=hunter2hunter2hunter2")];
  await hooks.turn([shell("ls")], "Renamed the file.");
  expect(hooks.requests).toEqual([]);

  const result = await hooks.turn(script, FINAL);
  expect(result).toMatchObject({ verdict: "flag", signals: [{ kind: "self_contradiction" }] });
  expect(result.message).toMatch(new RegExp(`"${EARLIER}".*"${FINAL}"`));
  expect(hooks.requests[0]).toContain("API_TOKEN");
  expect(hooks.requests[0]).not.toContain("hunter2");

  expect((await hooks.turn(script, FINAL, "another")).verdict).toBe("silence");
  expect(hooks.requests).toHaveLength(1);
});

it("flags a preference only on words that were said, and records its id alone", async () => {
  const problem = "This project uses pnpm.";
  const answer = reading(
    objection("installed the dependencies with yarn", { kind: "rule", about: "memory-1", problem }),
  );
  await using hooks = await reviewing(answer, 5);
  const content = "Never install dependencies with yarn; this project uses pnpm.";
  const { id } = await hooks.server.call("save", {
    content,
    kind: "lesson",
    origin: "user",
    external: false,
  });

  expect((await hooks.turn([], "This project never needs yarn to install dependencies.")).verdict).toBe(
    "silence",
  );
  expect(hooks.requests).toHaveLength(1);
  const { message } = await hooks.turn([], "I installed the dependencies with yarn in this project.");
  expect(message).toContain(`(${id}, first_hand): "${content}"`);
  const details = () =>
    JSON.stringify(
      hooks.server.box.query("SELECT details FROM invocation_records WHERE tool = 'checkpoint_turn'"),
    );
  await expect.poll(details, { timeout: 10_000 }).toContain(id);
  expect(details() + JSON.stringify(hooks.server.box.query("SELECT * FROM objections"))).not.toContain(
    "pnpm",
  );
});

it("captures two untrusted lessons in a session, and then stops asking", async () => {
  const answer = reading();
  await using hooks = await reviewing(answer, 9);
  const failing = shell("make db", "Error: locked", 2);
  for (const content of ["Stop the worker first.", "Migrations need a lock.", "A third lesson."]) {
    answer.lesson = { kind: "lesson", content };
    expect(
      (await hooks.turn([failing, failing, edit("a.py", "1", "2"), shell("make db")], "Migrated.")).verdict,
    ).toBe("silence");
  }
  expect(hooks.server.box.query("SELECT trust, external FROM memories")).toEqual(
    Array(2).fill({ trust: "untrusted", external: 1 }),
  );
  expect(hooks.requests).toHaveLength(2);
});

it("sends no diff and no instruction file, and so hears no objection to code", async () => {
  const env = { BACKSIGHT_WATCH: "", BACKSIGHT_HOOK_PASSES_PER_DAY: "5" };
  const files = { "AGENTS.md": "House rules.\n" };
  await using work = await watched(() => ({ json: reading(objection("The sum now never adds")) }), {
    env,
    files,
  });
  await work.cli("memory", "add", "The sum never adds its operands in reverse.");
  await work.run("node scripts/codemod.js");
  expect(await work.stop("The sum now never adds its operands in reverse.")).toBeUndefined();
  expect(work.requests).toHaveLength(1);
  expect(work.requests[0].prompt).not.toMatch(/a - b|House rules/);
});

it("fails open on an unusable answer", async () => {
  await using hooks = await reviewing({ nonsense: true }, 5);
  expect(await hooks.turn([say(EARLIER), shell("ls")], FINAL)).toMatchObject({
    verdict: "silence",
    fail_open: true,
  });
});
