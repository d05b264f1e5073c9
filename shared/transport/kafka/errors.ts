/** The connection failed or timed out, so the broker may have acted on the request or not. */
export class NoAnswer extends Error {
  override readonly name = 'NoAnswer';
}

/** The name that Kafka's protocol gives a broker's refusal, such as `REBALANCE_IN_PROGRESS`. */
export function refusalOf(error: unknown): string | undefined {
  return (Object(error) as { type?: string }).type;
}

/** The broker answered, and said to try again. */
export function isRefusedForNow(error: unknown): boolean {
  const refusal = refusalOf(error);
  if (refusal === undefined) return false;
  return refusal === 'CONCURRENT_TRANSACTIONS' || (error as { retriable?: boolean }).retriable === true;
}

/** Worth another try, if the request is safe to repeat. */
export function isTransient(error: unknown): boolean {
  return error instanceof NoAnswer || isRefusedForNow(error);
}
