import { FIRST_POTASSIUM_HOUR, PAPER_LEAD_HOURS, POTASSIUM_LEAD_HOURS } from '../../evaluation/truth';
import type { Random } from '../../random';
import type { Example } from './corpus';
import type { Recipe } from './recipe';

/** A point of a stay at which the network is read, and what it should then predict. */
export interface Query {
  /** It sees what was known by then. */
  hours: number;
  died: boolean | null;
  /** The value of the next potassium sample. */
  potassium: number | null;
}

/** How far ahead "the next sample" may lie. */
export const FORECAST_HOURS = 24;

/** A stay with many results must not outweigh the others. */
const MOST_POTASSIUM_QUERIES = 12;

/** Draws a stay's training points, in time order: some spread over the stay, and one before each potassium sample. */
export function drawQueries(example: Example, recipe: Recipe, random: Random): Query[] {
  const { lastHours, died, outcomeHours, potassium } = example;
  const queries: Query[] = [];
  const add = (hours: number, outcome: boolean | null): void => {
    const next = potassium.find((result) => result.hours >= hours + POTASSIUM_LEAD_HOURS - 1e-4);
    queries.push({
      hours,
      died: outcome,
      potassium:
        next && next.hours <= hours + FORECAST_HOURS && random.uniform() < recipe.earlyPotassiumShare
          ? next.value
          : null,
    });
  };

  const points = recipe.mortalityPoints;
  for (let point = 1; point <= points; point++) {
    add(
      (lastHours * (point === points ? point : point - random.uniform())) / points,
      recipe.label === 'paper' ? null : died,
    );
  }
  if (recipe.label === 'paper' && outcomeHours !== null && outcomeHours > PAPER_LEAD_HOURS) {
    add(outcomeHours - PAPER_LEAD_HOURS, died);
  }
  const targets = random.shuffled(potassium.filter(({ hours }) => hours >= FIRST_POTASSIUM_HOUR));
  for (const { hours, value } of targets.slice(0, MOST_POTASSIUM_QUERIES)) {
    queries.push({ hours: hours - POTASSIUM_LEAD_HOURS, died: null, potassium: value });
  }
  return queries.sort((a, b) => a.hours - b.hours);
}
