import type { JSX } from 'preact';
import { outcomeWords } from '../../../shared/alerts/outcome-words';
import type { Assessment, PatientChart, Referral } from '../../../shared/client';
import { dayAndTime, labelOf, percent } from './words';

const MOST_MAPPED = 16;
const MOST_DEPARTMENTS = 3;

/** The most attended inputs, ranked by the sums of their columns. */
function HeatMap({ labels, weights }: NonNullable<Assessment['attention']>): JSX.Element {
  const weightOf = (from: number, to: number): number => weights[from * labels.length + to];
  const received = (to: number): number => labels.reduce((sum, _, from) => sum + weightOf(from, to), 0);
  const shown = [...labels.keys()].sort((a, b) => received(b) - received(a)).slice(0, MOST_MAPPED);
  const greatest = Math.max(...shown.flatMap((from) => shown.map((to) => weightOf(from, to))));
  return (
    <table class="heat-map">
      <caption class="quiet">
        Attention, from each row to each column, the most attended first. Darker is more. It shows where the model
        looked, and not what raised the risk.
      </caption>
      <thead>
        <tr>
          <th />
          {shown.map((to) => (
            <th key={to} scope="col">
              {labelOf(labels[to])}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {shown.map((from) => (
          <tr key={from}>
            <th scope="row">{labelOf(labels[from])}</th>
            {shown.map((to) => (
              <td
                key={to}
                title={percent(weightOf(from, to))}
                style={{ opacity: 0.04 + (0.96 * weightOf(from, to)) / greatest }}
              />
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

interface CardProps {
  title: string;
  subject: string | null;
  result: Assessment | Referral;
  children: (JSX.Element | false | null)[];
}

function Card({ title, subject, result, children }: CardProps): JSX.Element {
  return (
    <section class="card">
      <h2>
        {title} {result.status === 'ended' && <span class="flag">No longer current</span>}
      </h2>
      {subject !== null && <p>{subject}</p>}
      {children}
      <p class="quiet">{[dayAndTime(result.time), `Model ${result.model}`, ...result.notes].join(' · ')}</p>
    </section>
  );
}

/** What the text models have said of a patient, whether or not it alerts. */
export function Assessments({ assessments, referral }: PatientChart): JSX.Element | null {
  if (assessments.length === 0 && !referral) return null;
  return (
    <section class="assessments">
      {referral && (
        <Card title="Referral" subject={referral.text} result={referral}>
          {referral.unsure && <p class="flag">▲ The model is unsure, so a person should choose.</p>}
          <ul>
            {referral.alternatives.slice(0, MOST_DEPARTMENTS).map(({ department, probability }) => (
              <li key={department}>
                {department}: <strong>{percent(probability)}</strong>
              </li>
            ))}
          </ul>
        </Card>
      )}
      {assessments.map((assessment) => (
        <Card key={assessment.kind} title={labelOf(assessment.kind)} subject={assessment.subject} result={assessment}>
          <ul>
            {assessment.risks.map(({ outcome, risk }) => (
              <li key={outcome}>
                Risk of {outcomeWords(outcome)}: <strong>{percent(risk)}</strong>
              </li>
            ))}
          </ul>
          {assessment.attention && <HeatMap {...assessment.attention} />}
        </Card>
      ))}
    </section>
  );
}
