import type { Band, Risk, RiskScore } from '../../schemas/records';
import { RISKS } from '../../shared/helstm/model';

/** A risk of a stay that has reached a band at which it alerts, and has not fallen back since. */
export interface Explained {
  stay: string;
  risk: Risk;
  band: Band;
}

/** Whether a score's band is one that raises or escalates an alert, and so needs reasons. */
export function needsReasons(explained: readonly Explained[], { stay, bands }: RiskScore, risk: Risk): boolean {
  const band = bands?.[risk];
  if (band !== 'warning' && band !== 'critical') return false;
  return !explained.some(
    (each) => each.stay === stay && each.risk === risk && (each.band === band || band === 'warning'),
  );
}

/** What has been explained once a score is published. It follows from published scores alone. */
export function explainedAfter(explained: readonly Explained[], score: RiskScore): readonly Explained[] {
  if (explained.length === 0 && score.reasons.length === 0) return explained;
  const holds = ({ stay, risk }: Explained): boolean => {
    if (stay !== score.stay) return score.otherStays.includes(stay);
    const band = score.bands?.[risk] ?? 'low';
    // After a withdrawal, an alert in the watch band may be retracted.
    return band !== 'low' && (band !== 'watch' || score.withdrawn.length === 0);
  };
  if (score.reasons.length === 0) return explained.every(holds) ? explained : explained.filter(holds);
  const risen = RISKS.filter((risk) => needsReasons(explained, score, risk));
  return [
    ...explained.filter(holds),
    ...risen.map((risk) => ({ stay: score.stay, risk, band: score.bands?.[risk] ?? 'low' })),
  ];
}
