/** Whether a discharge's disposition is "expired", in HL7's table 0112 or in the words that sites use for it. */
export function meansDeath(disposition: string): boolean {
  return /^(20|4[012]|exp|expired|died|dead|deceased)$/i.test(disposition);
}
