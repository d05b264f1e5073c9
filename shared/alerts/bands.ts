import type { Band } from '../../schemas/records';
import type { Thresholds } from '../helstm/model';

export function bandOf(risk: number | null, thresholds: Thresholds | undefined): Band {
  if (risk === null || !thresholds || risk < thresholds.resolve) return 'low';
  if (risk < thresholds.warning) return 'watch';
  return risk < thresholds.critical ? 'warning' : 'critical';
}
