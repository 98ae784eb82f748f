import type { Limits } from '#config';

/** What `control` read at its start, for any provider to ask for. */
export class ControlSettings {
  constructor(readonly limits: Limits) {}
}
