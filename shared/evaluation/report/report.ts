import type { Risk } from '../../../schemas/records';
import { RISKS } from '../../helstm/model';
import { alertFigures } from '../alerts';
import { quantile } from '../metrics';
import type { ObservedStay } from '../observe';
import type { Results } from '../results';
import { alertRows, fixed, RISK_TITLES, taskRows } from '../tables';
import { casesOf, TASKS } from '../tasks';
import { calibrationPoints, curves, histogram, modelTradeOff, news2TradeOff } from './curves';
import { groupRows } from './groups';
import { Html, htmlTable, markup } from './html';
import { type Plot, plot, type Point } from './plot';

const STYLE = new Html(`
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 1100px; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #d5dae1 }
.table { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; width: 100%; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; border-bottom: 1px solid #e6e9ee; text-align: right; white-space: nowrap }
th:first-child { text-align: left } thead th { white-space: normal; vertical-align: bottom } tbody th { font-weight: 400 }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(310px, 1fr)); gap: 1rem }
figure { margin: 0; break-inside: avoid } figcaption { font-weight: 600 } figure p { margin: 0; font-size: 13px }
text { font-size: 11px; text-anchor: middle; fill: #465162 } text.y { text-anchor: end }
.grid path { stroke: #e6e9ee } circle { fill: #1c2430 } polyline { fill: none; stroke-width: 2 }
.model { stroke: #0b62a4 } .baseline { stroke: #b4530a; stroke-dasharray: 6 3 }
.guide { stroke: #98a1ae; stroke-width: 1 } .bars { stroke: #0b62a4; stroke-width: 14 }
.key { margin-right: 1rem; white-space: nowrap }
.key::before { content: ''; display: inline-block; width: 20px; margin: 0 5px 3px 0; border-top: 2px solid #0b62a4 }
.key.baseline::before { border-top: 2px dashed #b4530a } .key.marks::before { content: '●'; border: 0; width: auto }`);

const DIAGONAL = {
  name: '',
  style: 'guide',
  points: [
    [0, 0],
    [1, 1],
  ],
} satisfies Plot['series'][number];

/** The back-test as one page that needs nothing beside it. It holds figures only, and no patient's id. */
export function report(model: string, remark: string, stays: readonly ObservedStay[], results: Results): string {
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Vitalgate back-test of ${model}</title><style>${STYLE}</style></head><body>
<h1>Back-test of ${model}</h1>
<p>${stays.length.toLocaleString('en')} stays, each scored only on what was known at the time. ${remark}
Vitalgate is research software and no approved medical device.</p>
<h2>Alerts</h2>
${htmlTable(alertRows(results))}
<p>A death is flagged if its stay had an alert. An abnormal potassium is flagged if an alert was open an hour before the
sample. Precision is the share of flagged stays that ended in death, or of potassium alerts that flagged a result.</p>
<h2>Risks</h2>
${htmlTable(taskRows(results))}
<p>Intervals come from resampling patients. A slope of 1, with the mean risk at the observed rate, is calibrated.
NEWS2 is computed from the same events: a part with no value in the last day scores 0, and a GCS below 15 counts as not
alert. It was made for wards, so it is a familiar yardstick here and not a rival.</p>
${RISKS.flatMap((risk) => section(risk, stays, results))}
</body></html>
`.markup;
}

function section(risk: Risk, stays: readonly ObservedStay[], results: Results): Html[] {
  const task = TASKS.find((each) => each.risk === risk && each.name in results.tasks);
  const alerts = results.alerts[risk];
  if (!task || !alerts) return [];
  const { auroc, ap, baseline: rival } = results.tasks[task.name];
  const { cases, baseline } = casesOf(task, stays);
  const [ours, theirs] = [curves(cases), curves(baseline)];
  const calibration = calibrationPoints(cases);
  const highest = Math.max(...calibration.flat());
  const spending = modelTradeOff(risk, stays);
  const greatest = (points: Point[], axis: 0 | 1): number => Math.max(...points.map((point) => point[axis]));

  const plots: Plot[] = [
    {
      title: `ROC: ${task.title.toLowerCase()}`,
      x: 'False positive rate',
      y: 'Sensitivity',
      series: [
        DIAGONAL,
        { name: `Model ${fixed(auroc.value, 3)}`, style: 'model', points: ours.roc },
        { name: `${rival.name} ${fixed(rival.auroc, 3)}`, style: 'baseline', points: theirs.roc },
      ],
    },
    {
      title: 'Precision and recall',
      x: 'Recall',
      y: 'Precision',
      series: [
        { name: `Model ${fixed(ap.value, 3)}`, style: 'model', points: ours.precisionRecall },
        { name: `${rival.name} ${fixed(rival.ap, 3)}`, style: 'baseline', points: theirs.precisionRecall },
      ],
    },
    {
      title: 'Calibration',
      x: 'Mean risk',
      y: 'Observed rate',
      xMax: highest,
      yMax: highest,
      series: [
        {
          ...DIAGONAL,
          points: [
            [0, 0],
            [highest, highest],
          ],
        },
        { name: 'A tenth of the cases', style: 'marks', points: calibration },
      ],
    },
    {
      title: 'Outcomes flagged against alerts',
      x: 'Alerts a patient-day',
      y: 'Share of outcomes flagged',
      xMax: greatest(spending, 0),
      series: [
        { name: 'Model', style: 'model', points: spending },
        ...(risk === 'mortality' ? [{ name: 'NEWS2', style: 'baseline' as const, points: news2TradeOff(stays) }] : []),
        { name: 'These thresholds', style: 'marks', points: [[alerts.raisesPerPatientDay, alerts.flagged]] },
      ],
    },
  ];
  const { leadHours } = alertFigures(risk, stays, alerts.thresholds);
  if (leadHours.length > 0) {
    const xMax = 12 * Math.max(1, Math.ceil(quantile(leadHours, 0.95) / 12));
    const points = histogram(leadHours, xMax);
    const series = [{ name: '', style: 'bars' as const, points }];
    plots.push({
      title: 'Lead times',
      x: 'Hours from alert to outcome',
      y: 'Outcomes',
      xMax,
      yMax: greatest(points, 1),
      series,
    });
  }
  const untimed = leadHours.length > 0 ? [] : markup`<p>There are no lead times, as no flagged outcome has a time.</p>`;
  return [
    markup`<h2>${RISK_TITLES[risk]}</h2><div class="plots">${plots.map(plot)}</div>${untimed}`,
    htmlTable(groupRows(task, risk, stays, alerts.thresholds)),
  ];
}
