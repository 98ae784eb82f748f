/** The members of a union, for a list of choices. Leaving one out, or naming another, does not compile. */
export function choices<Choice extends string>(members: Record<Choice, 0>): Choice[] {
  return Object.keys(members) as Choice[];
}
