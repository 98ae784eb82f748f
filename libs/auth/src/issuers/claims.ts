/** Whether each wanted claim has that value, or is a list that holds it. */
export function hasClaims(claims: Record<string, unknown>, wanted: Record<string, unknown>): boolean {
  return Object.entries(wanted).every(([name, value]) => [claims[name]].flat().includes(value));
}
