/** Whatever a scenario hands to `own` is stopped when it ends, however it ends. */
export type Scenario = (own: <T extends { stop(): unknown }>(started: T) => T) => Promise<void>;
