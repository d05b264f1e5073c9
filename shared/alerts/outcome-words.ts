const WORDS = new Map([
  ['pulmonary', 'a pulmonary complication'],
  ['cardiovascular', 'a cardiovascular event'],
]);

/** Completes "The risk of …", for an outcome that a site has named as it would a column. */
export function outcomeWords(outcome: string): string {
  const words = outcome
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[_-]/g, ' ')
    .toLowerCase();
  return WORDS.get(outcome) ?? words.replace(/\bicu\b/, 'ICU');
}
