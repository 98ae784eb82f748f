import type { paths } from './openapi.d.ts';

export type Method = 'get' | 'post' | 'put' | 'delete';
export type Path<M extends Method> = {
  [P in keyof paths]: paths[P][M] extends object ? P : never;
}[keyof paths];

type JsonOf<T> = T extends { content: { 'application/json': infer Body } } ? Body : undefined;
type Part<T, Key> = Key extends keyof T ? T[Key] : undefined;

export type Reply<M extends Method, P extends Path<M>> = paths[P][M] extends { responses: infer R }
  ? JsonOf<R[keyof R & (200 | 201 | 204)]>
  : never;
export type Body<M extends Method, P extends Path<M>> = JsonOf<Part<paths[P][M], 'requestBody'>>;
export type Item<P extends Path<'get'>> = Reply<'get', P> extends { items: (infer Each)[] } ? Each : never;

export interface Input<M extends Method, P extends Path<M>> {
  path?: Part<Part<paths[P][M], 'parameters'>, 'path'>;
  query?: Part<Part<paths[P][M], 'parameters'>, 'query'>;
  body?: Body<M, P>;
}
