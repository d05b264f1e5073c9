import type { FastifyInstance } from 'fastify';
import { type TriageAnswer, triageRequest } from '../../shared/client/api';
import { Refused } from '../../shared/http/refused';

/** The model takes one text at a time, on the thread that also writes referrals. */
const MAX_WAITING = 32;

/** `route` is absent where triage does not run, and gives undefined until the model has loaded. */
export function addTriageRoute(
  http: FastifyInstance,
  route?: (text: string) => Promise<TriageAnswer | undefined>,
): void {
  let waiting = 0;
  http.post('/api/triage', { config: { right: 'read' } }, async ({ body }): Promise<TriageAnswer> => {
    if (!route) throw new Refused(404, 'This process does not run triage. Give serve a --triage-model.');
    const { data, error } = triageRequest.safeParse(body);
    if (error) throw new Refused(400, `Send {"text": "a diagnosis"}. ${error.issues[0].message}`);
    if (waiting >= MAX_WAITING) throw new Refused(429, `${MAX_WAITING} texts are waiting. Try again shortly.`);
    waiting++;
    const answer = await route(data.text).finally(() => waiting--);
    if (!answer) throw new Refused(503, 'The triage model has not loaded its encoder.');
    return answer;
  });
}
