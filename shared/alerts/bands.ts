import { z } from 'zod';
import type { Band } from '../../schemas/records';

const probability = z.number().min(0).max(1);

/** An alert is raised at `warning`, escalated at `critical`, and resolved below `resolve`. */
export const thresholdsSchema = z
  .object({ resolve: probability, warning: probability, critical: probability })
  .refine(({ resolve, warning, critical }) => resolve <= warning && warning <= critical, 'thresholds must rise');

export type Thresholds = z.infer<typeof thresholdsSchema>;

export function bandOf(risk: number | null, thresholds: Thresholds | undefined): Band {
  if (risk === null || !thresholds || risk < thresholds.resolve) return 'low';
  if (risk < thresholds.warning) return 'watch';
  return risk < thresholds.critical ? 'warning' : 'critical';
}
