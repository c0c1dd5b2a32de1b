import { readFileSync } from "node:fs";
import { sha256 } from "../../hash.ts";
import { installedPath } from "../../installation.ts";
import { parseJson } from "../../json.ts";
import { fieldsOf, listOf, stringOf } from "../fields.ts";
import { LAPSE, PROBE, PROBE_TIMEOUT_SECONDS, TIMEOUT_SECONDS } from "../hook-entries.ts";
import type { WholeFile } from "../setup.ts";
import type { PluginData } from "./runner.ts";

const HEADING = "// Written by `backsight init`, which replaces any edits. Checksum: ";
const DATA = "const BACKSIGHT = ";

/** The plugin that the build makes of `src/harnesses/<id>/plugin.ts`, under a heading that tells it for ours. */
export function pluginFile(id: string, harmless: string[]): WholeFile {
  return {
    textFor({ words }) {
      const seconds = { ...TIMEOUT_SECONDS, probe: PROBE_TIMEOUT_SECONDS };
      const data: PluginData = { words, probe: PROBE, seconds, lapse: LAPSE, harmless };
      const code = readFileSync(installedPath(`dist/plugins/${id}.js`), "utf8");
      const body = `${DATA}${JSON.stringify(data)};\n\n${code}`;
      return `${HEADING}${checksum(body)}\n${body}`;
    },

    read(saved) {
      // git may check a project's copy out with other line ends.
      const text = saved.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
      const lines = text.split("\n");
      if (!lines.some((line) => line.startsWith(HEADING))) return undefined;
      const data = lines.find((line) => line.startsWith(DATA))?.slice(DATA.length, -1);
      return {
        text,
        edited: lines[0] !== HEADING + checksum(lines.slice(1).join("\n")),
        words: listOf(fieldsOf(parseJson(data ?? ""))["words"]).map(stringOf),
      };
    },
  };
}

function checksum(body: string): string {
  return sha256(body).slice(0, 16);
}
