import { TOOLS } from "../../src/tools/catalog.ts";
import { entryOf } from "../../src/tools/listing.ts";

process.stdout.write(JSON.stringify(TOOLS.map(entryOf)));
