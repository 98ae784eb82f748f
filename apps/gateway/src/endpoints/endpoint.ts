import type { Type } from '@nestjs/common';
import type { Refusal } from '#refusal';
import type { Route } from '../admission/route.ts';
import type { EndpointName } from '../identity/caller.ts';

/** All that the rest of the gateway knows of an endpoint. */
export interface Endpoint extends Route {
  /** Events and metrics carry it as `door`. */
  name: EndpointName;
  module: Type;
  routes: string[];
  /** The refusal of a body that cannot be read. */
  malformed(fault: string): Refusal;
}
