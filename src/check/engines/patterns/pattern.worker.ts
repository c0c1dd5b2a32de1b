import { serveRequests } from "../../../processes/worker-host.ts";
import { match } from "./match.ts";

serveRequests(match);
