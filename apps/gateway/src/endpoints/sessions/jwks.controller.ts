import { Controller, Get, UseInterceptors } from '@nestjs/common';
import { Refusal } from '#refusal';
import { Problem } from '#runtime';
import { ProblemInterceptor } from '#runtime/http';
import { LiveState } from '../../state/live-state.ts';

@Controller()
@UseInterceptors(ProblemInterceptor)
export class JwksController {
  constructor(private readonly state: LiveState) {}

  /** The newest key comes first. */
  @Get('.well-known/jwks.json')
  keys() {
    const view = this.state.view();
    if (view instanceof Refusal) return new Problem('unavailable', 'The keys cannot be read now.');
    const keys = [...view.tokenKeys.values()]
      .filter(({ expires_at }) => expires_at > Date.now())
      .sort((a, b) => b.expires_at - a.expires_at);
    return { keys: keys.map(({ jwk }) => jwk) };
  }
}
