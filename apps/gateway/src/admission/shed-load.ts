import type { FastifyInstance } from 'fastify';
import type { Limits } from '#config';
import type { Admission } from './admission.ts';
import type { Reservation } from './reservation.ts';
import type { Route } from './route.ts';

declare module 'fastify' {
  interface FastifyRequest {
    /** On every route but those of health. */
    reservation: Reservation;
  }
}

/** Puts admission in front of every route, those that are not found included. Call it before they are added. */
export function shedLoad(
  server: FastifyInstance,
  admission: Admission,
  limits: Limits,
  findRoute: (url: string | undefined) => Route | undefined,
): void {
  server.decorateRequest('reservation');
  server.addHook('preParsing', (request, reply, payload, done) => {
    const route = findRoute(request.routeOptions.url);
    const body = route ? admission.admit(request, reply, route) : payload;
    if (body) done(null, body);
  });
  server.addHook('onRoute', (options) => {
    const route = findRoute(options.url);
    if (!route) return;
    options.bodyLimit = limits[route.bodyLimit];
    const { handler } = options;
    options.handler = function (request, reply) {
      const { reservation } = request;
      // The client has left before its call began.
      if (!reservation.keep()) return void reply.hijack();
      const handled = admission.handle(() => handler.call(this, request, reply));
      handled.then(reservation.leave, reservation.leave);
      return handled;
    };
  });
}
