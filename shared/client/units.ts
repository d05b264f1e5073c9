/** Whether two lists of care units have one in common. Feeds differ in letter case. */
export function shareUnit(some: readonly string[], others: readonly string[]): boolean {
  return some.some((unit) => others.some((other) => other.toLowerCase() === unit.toLowerCase()));
}
