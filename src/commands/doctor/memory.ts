import type { Session } from "../session.ts";
import type { Finding } from "./finding.ts";

export async function examineMemory(_session: Session): Promise<Finding[]> {
  return [];
}
