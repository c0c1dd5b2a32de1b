import { TOOLS } from "../../src/tools/catalog.ts";
import { listingOf } from "../../src/tools/listing.ts";

process.stdout.write(JSON.stringify(Object.fromEntries(TOOLS.map((tool) => [tool.name, listingOf(tool)]))));
