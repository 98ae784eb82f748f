import { type Description, type Labels, register, type Sample } from './registry.ts';

// These are for the path of a call: they only add to numbers, and labels are put together when they are read.

type LabelValue = string | number;

interface Branch<Series> {
  branches: Map<LabelValue, Branch<Series>>;
  series?: Series;
}

interface Readable {
  samples(name: string, labels: Labels): Sample[];
}

export class Count implements Readable {
  #value = 0;

  add(amount = 1): void {
    this.#value += amount;
  }

  samples(_name: string, labels: Labels): Sample[] {
    return [{ labels, value: this.#value }];
  }
}

export class Distribution implements Readable {
  readonly #counts: Float64Array;
  #sum = 0;

  constructor(private readonly bounds: readonly number[]) {
    this.#counts = new Float64Array(bounds.length + 1);
  }

  observe(value: number): void {
    let at = 0;
    while (value > (this.bounds[at] ?? Infinity)) at++;
    this.#counts[at] = (this.#counts[at] ?? 0) + 1;
    this.#sum += value;
  }

  samples(name: string, labels: Labels): Sample[] {
    let count = 0;
    const buckets = Array.from(this.#counts, (own, at) => ({
      metricName: `${name}_bucket`,
      labels: { ...labels, le: String(this.bounds[at] ?? '+Inf') },
      value: (count += own),
    }));
    return [
      ...buckets,
      { metricName: `${name}_sum`, labels, value: this.#sum },
      { metricName: `${name}_count`, labels, value: count },
    ];
  }
}

/** Gives the series that has these values for its labels. It is exported from then on. */
type Family<Names extends string[], Series> = (...values: { [At in keyof Names]: LabelValue }) => Series;

export function counter<Names extends string[]>(description: Description, ...labels: Names) {
  return family(description, 'counter', labels, () => new Count());
}

export function histogram<Names extends string[]>(
  description: Description & { bounds: readonly number[] },
  ...labels: Names
) {
  return family(description, 'histogram', labels, () => new Distribution(description.bounds));
}

function family<Names extends string[], Series extends Readable>(
  description: Description,
  type: 'counter' | 'histogram',
  names: Names,
  create: () => Series,
): Family<Names, Series> {
  const root: Branch<Series> = { branches: new Map() };
  const all: [Labels, Series][] = [];
  const read = () => all.flatMap(([labels, series]) => series.samples(description.name, labels));
  register({ ...description, type, read });

  const add = (values: LabelValue[]) => {
    const series = create();
    all.push([Object.fromEntries(names.map((name, at) => [name, String(values[at])])), series]);
    return series;
  };
  return (...values) => {
    let branch = root;
    for (const value of values) {
      let next = branch.branches.get(value);
      if (!next) branch.branches.set(value, (next = { branches: new Map(), series: undefined }));
      branch = next;
    }
    return (branch.series ??= add(values));
  };
}
