export function memories(count: number): string {
  return `${count.toLocaleString("en")} ${count === 1 ? "memory" : "memories"}`;
}
