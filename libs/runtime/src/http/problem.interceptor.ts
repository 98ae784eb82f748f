import { type CallHandler, type ExecutionContext, Injectable, type NestInterceptor } from '@nestjs/common';
import { type Observable, tap } from 'rxjs';
import { Problem } from '../problem.ts';
import { ProblemException } from './problem.ts';

/** Lets a controller return a `Problem` as it returns anything else. */
@Injectable()
export class ProblemInterceptor implements NestInterceptor {
  intercept(_: ExecutionContext, next: CallHandler): Observable<unknown> {
    return next.handle().pipe(
      tap((value) => {
        if (value instanceof Problem) throw new ProblemException(value);
      }),
    );
  }
}
