/**
 * Shares partitions evenly among members, given what each holds now. It moves as few as it can, because a new owner
 * must load each patient's state.
 */
export function assignPartitions(held: ReadonlyMap<string, number[]>, partitions: number): Map<string, number[]> {
  const free = new Set(Array.from({ length: partitions }, (_, partition) => partition));
  const members = [...held]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([member, old], rank) => {
      const share = Math.floor(partitions / held.size) + (rank < partitions % held.size ? 1 : 0);
      const kept = old.filter((partition) => free.has(partition)).slice(0, share);
      for (const partition of kept) free.delete(partition);
      return { member, share, kept };
    });
  const rest = [...free];
  return new Map(members.map(({ member, share, kept }) => [member, [...kept, ...rest.splice(0, share - kept.length)]]));
}
