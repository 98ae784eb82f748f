export { type Hold, HOLD_MS, type HoldRequest, holdsBucket, noHolds } from './hold.ts';
export { type Review, reviewOf } from './review.ts';
export { claimHold, endHold, type HoldOutcome, returnHold } from './steps.ts';
