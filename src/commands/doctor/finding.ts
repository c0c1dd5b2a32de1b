/** One line of the doctor's report. Whatever does not work says how to fix it. */
export type Finding =
  | { status: "ok"; subject: string; detail: string }
  | { status: "off" | "warn" | "fail"; subject: string; detail: string; fix: string };
