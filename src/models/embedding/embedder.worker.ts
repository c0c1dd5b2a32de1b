import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import { env, InferenceSession, Tensor } from "onnxruntime-web";
import { ConfigError, messageOf } from "../../errors.ts";
import { serveRequests } from "../../processes/worker-host.ts";
import { toUnitLength } from "./embedder.ts";
import type { EmbedRequest } from "./local.ts";

env.wasm.numThreads = 1;
// The build puts the runtime's WebAssembly beside this script.
env.wasm.wasmPaths = new URL(".", import.meta.url).href;

interface Model {
  tokenizer: Tokenizer;
  session: InferenceSession;
}

async function load(folder: string): Promise<Model> {
  const read = (path: string): Buffer => readFileSync(join(folder, path));
  const json = (path: string): object => JSON.parse(read(path).toString());
  try {
    return {
      tokenizer: new Tokenizer(json("tokenizer.json"), json("tokenizer_config.json")),
      session: await InferenceSession.create(read("onnx/model_quantized.onnx")),
    };
  } catch (error) {
    throw new ConfigError(
      `The model in ${folder} does not load (${messageOf(error).slice(0, 200)}). Run: backsight memory setup`,
      { cause: error },
    );
  }
}

/** One text at a time: padding a batch would cost more, and make a vector depend on its batch. */
async function embed({ tokenizer, session }: Model, text: string, tokens: number): Promise<Float32Array> {
  const all: number[] = tokenizer.encode(text).ids;
  const ids = all.length > tokens ? [...all.slice(0, tokens - 1), ...all.slice(-1)] : all;
  const row = (value: (id: number) => bigint): Tensor =>
    new Tensor("int64", BigInt64Array.from(ids, value), [1, ids.length]);
  const { last_hidden_state: states } = await session.run({
    input_ids: row(BigInt),
    attention_mask: row(() => 1n),
    token_type_ids: row(() => 0n),
  });
  if (!(states?.data instanceof Float32Array)) throw new Error("The model gave no hidden states.");
  const sum = new Float32Array(states.data.length / ids.length);
  states.data.forEach((value, index) => {
    sum[index % sum.length] = (sum[index % sum.length] ?? 0) + value;
  });
  return toUnitLength(sum);
}

let model: Model | undefined;

serveRequests(async ({ folder, text, tokens }: EmbedRequest) => {
  model ??= await load(folder);
  return embed(model, text, tokens);
});
