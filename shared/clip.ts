/** A text's start, with an ellipsis where there was more. Half of a surrogate pair would not come back from storage. */
export function clipped(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length).replace(/[\ud800-\udbff]$/, '')}…`;
}
