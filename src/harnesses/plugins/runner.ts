import { spawn } from "node:child_process";
import type { Advice, HookEvent } from "../harness.ts";

// Runs inside a harness, as a part of its plugin. So it may import only types, and Node's own modules.

/** What `init` writes at the top of a plugin's file. */
export interface PluginData {
  /** How to run `backsight hook`. */
  words: string[];
  /** After those words, asks whether the hooks can work. */
  probe: string;
  /** How long each kind of run may take. */
  seconds: Record<HookEvent["type"] | "probe", number>;
  /** What is said, once a session, if they cannot. */
  lapse: { notice: string; tell: string };
  /** The tools that need no check before they run. */
  harmless: string[];
}

export type Payload = Record<string, unknown> & { hook_event_name: string; session_id: string };

export interface Runner {
  /** It never rejects, since a handler that throws would block the agent's call. */
  send: (type: HookEvent["type"], payload: Payload) => Promise<Advice>;
  /** Resolves when no process of ours is running. */
  settled: () => Promise<unknown>;
}

const LATE =
  "Backsight took too long, so a step went ahead unchecked. If this persists, run: backsight doctor";

export function createRunner({ words, probe, seconds, lapse }: PluginData): Runner {
  const done = new Set<string>();
  /** Whether `what` has yet to be done in this session. */
  const isFirst = (what: string, session: string): boolean => done.size < done.add(`${what} ${session}`).size;
  const running = new Set<Promise<unknown>>();

  async function exchange(type: HookEvent["type"], payload: Payload): Promise<Advice> {
    const session = payload.session_id;
    const probing = type === "prompt" && isFirst("probe", session);
    // One after the other, since on a first run both would be making the database.
    const probed = probing && (await run([...words, probe], undefined, seconds.probe));
    const answer = await run(words, payload, seconds[type]);
    const advice = typeof answer === "string" ? {} : answer;
    if ((probed === "failed" || answer === "failed") && isFirst("lapse", session)) {
      // To tell the model at a stop would keep the turn going.
      return { ...advice, notice: lapse.notice, ...(type !== "stop" && { tell: lapse.tell }) };
    }
    return answer === "late" && type === "before" && isFirst("late", session) ? { notice: LATE } : advice;
  }

  return {
    send(type, payload) {
      const advice = exchange(type, payload).finally(() => running.delete(advice));
      running.add(advice);
      return advice;
    },
    settled: () => Promise.all(running),
  };
}

type Ending = Advice | "failed" | "late";

/** A command that is too slow is killed. */
function run(words: string[], payload: Payload | undefined, seconds: number): Promise<Ending> {
  return new Promise<Ending>((resolve) => {
    const input = JSON.stringify(payload) ?? "";
    const [file = "", ...args] = words;
    const options = {
      stdio: ["pipe", "pipe", "ignore"] satisfies ["pipe", "pipe", "ignore"],
      windowsHide: true,
    };
    // On Windows a command on PATH is a .cmd file, which only a shell can start.
    const child =
      process.platform === "win32" && words.every((word) => /^[\w-]+$/.test(word))
        ? spawn(words.join(" "), { ...options, shell: true })
        : spawn(file, args, options);
    let output = "";
    const end = (answer: Ending): void => {
      clearTimeout(timer);
      resolve(answer);
    };
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      child.stdout.destroy();
      end(answerIn(output) ?? "late");
    }, seconds * 1000);
    child.on("error", () => end("failed"));
    child.on("close", (code) => end((code === 0 && answerIn(output)) || "failed"));
    child.stdout.setEncoding("utf8").on("data", (text: string) => (output += text));
    child.stdin.on("error", () => {}).end(input);
  }).catch(() => "failed");
}

function answerIn(output: string): Advice | undefined {
  try {
    const answer: unknown = JSON.parse(output);
    return typeof answer === "object" && answer ? answer : undefined;
  } catch {
    return undefined;
  }
}
