import { KEY } from "../model.ts";

export const setup = (url) => ({
  env: { OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_AUTOUPDATE: "1" },
  files: {
    ".config/opencode/opencode.json": JSON.stringify({
      model: "scripted/m",
      provider: {
        scripted: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: `${url}/v1`, apiKey: KEY },
          models: { m: {} },
        },
      },
    }),
  },
});

export const asJudge = setup;
