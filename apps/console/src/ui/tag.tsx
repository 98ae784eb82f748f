import { spelledOut } from './spelled-out.ts';

const TONES = {
  good: ['allow', 'ok', 'up', 'approved', 'active'],
  note: ['audit', 'flag', 'default'],
  change: ['sanitize', 'cap_cost', 'shadow'],
  wait: ['pending_approval', 'pending', 'starting', 'degraded', 'changed', 'tool_error', 'chain'],
  bad: ['deny', 'down', 'rejected', 'halted', 'failed', 'withheld', 'revoked'],
};

export function toneOf(word: string): string {
  return Object.entries(TONES).find(([, words]) => words.includes(word))?.[0] ?? 'plain';
}

/** A verdict or a state, in its colour. */
export function Tag({ of, children }: { of?: string; children?: string }) {
  return (
    of && (
      <span className="tag" data-tone={toneOf(of)}>
        {spelledOut(children ?? of)}
      </span>
    )
  );
}
