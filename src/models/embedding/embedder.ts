import type { PassRecord } from "../../store/records.ts";

/** What a model's cosines mean. They differ so much that no threshold suits two models. */
export interface Calibration {
  /** The share of a search's score that comes from the cosine; the rest is from keywords. */
  weight: number;
  /** A prompt and a memory this alike are about the same thing, even with no word in common. */
  related: number;
  /** With telling words in common, this much will do. */
  withWords: number;
  /** This much will do if an action then shares a telling word with the memory. */
  near: number;
  /** What those three rise by when the store grows tenfold. */
  crowding: number;
  englishOnly: boolean;
  /** Two memories this alike may say the same thing, or one may update the other. */
  overlapping: number;
  /** Two memories must be this alike to be merged. */
  same: number;
}

export interface EmbedOptions {
  signal: AbortSignal;
  /** Hears of each request to a paid service. */
  meter?: ((pass: PassRecord) => void) | undefined;
}

/** How well each token of a query is met in some texts. */
export interface Alignment {
  tokens: string[];
  /** For each text in turn, as far as time allowed: each token's best cosine with any token of that text. */
  cosines: number[][];
}

export interface Embedder {
  /** Names the model. Vectors from different spaces are never compared. */
  space: string;
  calibration: Calibration;
  /** How many documents to send at once. */
  batch: number;
  /** False while a local model has yet to load, which the first `embed` does. */
  warm(): boolean;
  /** One vector of length 1 for each text. */
  embed(texts: readonly string[], role: "query" | "document", options: EmbedOptions): Promise<Float32Array[]>;
  /** Only a model that runs here shows its tokens' vectors. It starts on no text after `withinMs`. */
  align?(query: string, texts: readonly string[], withinMs: number, signal: AbortSignal): Promise<Alignment>;
}

export function toUnitLength(numbers: ArrayLike<number>): Float32Array {
  const vector = Float32Array.from(numbers);
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => value / length);
}
