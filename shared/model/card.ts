/** The card of a model on a text encoder. Each section is a list of paragraphs. */
export function cardOf(id: string, purpose: string, sections: Record<string, string[]>, recipe: object): string {
  const body = Object.entries(sections).flatMap(([title, paragraphs]) => [`## ${title}`, ...paragraphs]);
  const warning = 'This is research software, and no approved medical device. Check the model on your own data first.';
  return `${[`# ${id}`, `${purpose} ${warning}`, ...body, '## Recipe', `\`${JSON.stringify(recipe)}\``].join('\n\n')}\n`;
}
