import { readFileSync } from "node:fs";

const CORE = /@modelcontextprotocol[\\/]core[\\/]/;
/** From `const NameSchema =` to the first line that ends with a semicolon and is not indented. */
const DECLARATION = /^const (\w+Schema) = (.*|.*\n(?:[\t\]})].*\n)*?[\]})].*);$/gm;

/**
 * The MCP SDK builds about 200 schemas as it loads, which would take a fifth of the server's start, and the server uses
 * few of them. Marked as pure, the rest are left out. The demo's client keeps them all, so it gets its own copy.
 */
export const onlyUsedSchemas = {
  name: "only-used-schemas",
  setup(bundler) {
    bundler.onResolve({ filter: /^@modelcontextprotocol\/core|^\.\/.*\.mjs$/ }, async (request) => {
      const { path, importer, kind, resolveDir, pluginData } = request;
      if (!pluginData?.forClient && !/@modelcontextprotocol[\\/]client[\\/]/.test(importer)) return undefined;
      const found = await bundler.resolve(path, { kind, resolveDir });
      return CORE.test(found.path) ? { ...found, suffix: "?client" } : undefined;
    });
    bundler.onLoad({ filter: CORE }, ({ path, suffix }) => ({
      contents: readFileSync(path, "utf8").replaceAll(
        DECLARATION,
        "const $1 = /* @__PURE__ */ (() => $2)();",
      ),
      pluginData: { forClient: suffix === "?client" },
    }));
  },
};
