const MEMORY = 6;
const MAX_ROUNDS = 150;
const TOLERANCE = 1e-5;

function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at] * b[at];
  return sum;
}

/** sum += scale·x */
function addScaled(sum: Float64Array, scale: number, x: Float64Array): Float64Array {
  for (let at = 0; at < sum.length; at++) sum[at] += scale * x[at];
  return sum;
}

/** L-BFGS from zero, for a smooth convex function. `evaluate` returns its value and fills in its gradient. */
export function minimise(size: number, evaluate: (x: Float64Array, gradient: Float64Array) => number): Float64Array {
  const probe = (x: Float64Array): { x: Float64Array; gradient: Float64Array; value: number } => {
    const gradient = new Float64Array(size);
    return { x, gradient, value: evaluate(x, gradient) };
  };
  const past: { moved: Float64Array; turned: Float64Array; curvature: number }[] = [];
  let here = probe(new Float64Array(size));

  for (let round = 0; round < MAX_ROUNDS; round++) {
    const uphill = here.gradient.slice();
    const shares = past.map(({ moved, turned, curvature }) => {
      const share = dot(moved, uphill) / curvature;
      addScaled(uphill, -share, turned);
      return share;
    });
    const newest = past.at(0);
    const scale = newest
      ? newest.curvature / dot(newest.turned, newest.turned)
      : 1 / (1 + Math.sqrt(dot(uphill, uphill)));
    addScaled(uphill, scale - 1, uphill);
    for (let at = past.length - 1; at >= 0; at--) {
      addScaled(uphill, shares[at] - dot(past[at].turned, uphill) / past[at].curvature, past[at].moved);
    }

    let next = probe(addScaled(here.x.slice(), -1, uphill));
    for (let step = 0.5; !(next.value < here.value) && step > 1e-6; step /= 2)
      next = probe(addScaled(here.x.slice(), -step, uphill));
    if (!(next.value < here.value * (1 - TOLERANCE))) break;
    const [moved, turned] = [
      addScaled(next.x.slice(), -1, here.x),
      addScaled(next.gradient.slice(), -1, here.gradient),
    ];
    past.unshift({ moved, turned, curvature: dot(moved, turned) });
    past.splice(MEMORY);
    here = next;
  }
  return here.x;
}
