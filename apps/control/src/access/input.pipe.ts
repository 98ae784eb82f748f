import { type ArgumentMetadata, Injectable, type PipeTransform } from '@nestjs/common';
import type { z } from 'zod';
import type { Limits } from '#config';
import { Problem } from '#runtime';
import { ProblemException } from '#runtime/http';
import { policyRequestsUnder } from '../policies/schemas.ts';
import { ControlSettings } from '../settings.ts';

/** Checks a route's input. Nest's own pipe would first drop keys such as `constructor` from a call's arguments. */
@Injectable()
export class InputPipe implements PipeTransform {
  #configured?: { limits: Limits; schemas: Map<z.ZodType, z.ZodType> };

  constructor(private readonly settings: ControlSettings) {}

  transform(input: unknown, metadata: ArgumentMetadata): unknown {
    const declared = metadata.schema as z.ZodType | undefined;
    if (!declared) return input;
    const { limits } = this.settings;
    if (this.#configured?.limits !== limits)
      this.#configured = { limits, schemas: policyRequestsUnder(limits) };
    const parsed = (this.#configured.schemas.get(declared) ?? declared).safeParse(input);
    if (parsed.success) return parsed.data;
    throw new ProblemException(Problem.invalid(parsed.error.issues));
  }
}
