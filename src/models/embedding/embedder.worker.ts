import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import { env, InferenceSession, Tensor } from "onnxruntime-web";
import { ConfigError, messageOf } from "../../errors.ts";
import { serveRequests } from "../../processes/worker-host.ts";
import { type Alignment, toUnitLength } from "./embedder.ts";
import type { ModelRequest, Passage } from "./local.ts";

env.wasm.numThreads = 1;
// The build puts the runtime's WebAssembly beside this script.
env.wasm.wasmPaths = new URL(".", import.meta.url).href;

interface Model {
  tokenizer: Tokenizer;
  session: InferenceSession;
}

async function load(folder: string): Promise<Model> {
  const bytesOf = (path: string): Buffer => readFileSync(join(folder, path));
  const json = (path: string): object => JSON.parse(bytesOf(path).toString());
  try {
    return {
      tokenizer: new Tokenizer(json("tokenizer.json"), json("tokenizer_config.json")),
      session: await InferenceSession.create(bytesOf("onnx/model_quantized.onnx")),
    };
  } catch (error) {
    throw new ConfigError(
      `The model in ${folder} does not load (${messageOf(error).slice(0, 200)}). Run: backsight memory setup`,
      { cause: error },
    );
  }
}

/** How many numbers are kept of the texts read last: 64 MB, or some 700 short notes. */
const KEPT_NUMBERS = 2 ** 24;
/** An answer is sent after this long, so that a hook's query never queues behind many texts. */
const TURN_MS = 30;

/** A text as the model reads it: its tokens, and a vector for each. */
interface Reading {
  tokens: string[];
  states: Float32Array;
}

const readings = new Map<string, Reading>();
let kept = 0;

/** One text at a time: padding a batch would cost more, and make a vector depend on its batch. */
async function readAfresh({ tokenizer, session }: Model, { text, most }: Passage): Promise<Reading> {
  const cut = <T>(all: T[]): T[] => (all.length > most ? [...all.slice(0, most - 1), ...all.slice(-1)] : all);
  const encoded = tokenizer.encode(text);
  const ids: number[] = cut(encoded.ids);
  const row = (value: (id: number) => bigint): Tensor =>
    new Tensor("int64", BigInt64Array.from(ids, value), [1, ids.length]);
  const { last_hidden_state: states } = await session.run({
    input_ids: row(BigInt),
    attention_mask: row(() => 1n),
    token_type_ids: row(() => 0n),
  });
  if (!(states?.data instanceof Float32Array)) throw new Error("The model gave no hidden states.");
  return { tokens: cut(encoded.tokens), states: states.data };
}

async function read(model: Model, passage: Passage): Promise<Reading> {
  const key = `${passage.most} ${passage.text}`;
  const reading = readings.get(key) ?? (await readAfresh(model, passage));
  if (!readings.delete(key)) kept += reading.states.length;
  readings.set(key, reading);
  for (const [oldest, { states }] of readings) {
    if (kept <= KEPT_NUMBERS) break;
    readings.delete(oldest);
    kept -= states.length;
  }
  return reading;
}

function vectorsOf({ tokens, states }: Reading): Float32Array[] {
  const size = states.length / tokens.length;
  return tokens.map((_, at) => states.subarray(at * size, (at + 1) * size));
}

function meanOf({ tokens, states }: Reading): Float32Array {
  const sum = new Float32Array(states.length / tokens.length);
  states.forEach((value, index) => {
    sum[index % sum.length] = (sum[index % sum.length] ?? 0) + value;
  });
  return toUnitLength(sum);
}

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] ?? 0) * (b[at] ?? 0);
  return sum;
}

async function align(model: Model, query: Passage, passages: readonly Passage[]): Promise<Alignment> {
  const ends = performance.now() + TURN_MS;
  const asked = await read(model, query);
  // The first and last tokens only mark the ends.
  const wanted = vectorsOf(asked).slice(1, -1).map(toUnitLength);
  const cosines: number[][] = [];
  for (const passage of passages) {
    const offered = vectorsOf(await read(model, passage));
    const lengths = offered.map((vector) => Math.sqrt(dot(vector, vector)));
    cosines.push(
      wanted.map((word) => Math.max(...offered.map((vector, at) => dot(word, vector) / (lengths[at] || 1)))),
    );
    if (performance.now() > ends) break;
  }
  return { tokens: asked.tokens.slice(1, -1), cosines };
}

let model: Model | undefined;

serveRequests(async ({ folder, passage, against }: ModelRequest) => {
  model ??= await load(folder);
  return against ? align(model, passage, against) : meanOf(await read(model, passage));
});
