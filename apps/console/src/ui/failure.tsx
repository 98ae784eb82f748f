import { ApiError } from '../api/client.ts';
import { Notice } from './notice.tsx';
import { sentence } from './sentence.ts';

export function Failure({ error }: { error?: Error | null }) {
  if (!error) return null;
  const faults = error instanceof ApiError ? error.faults.slice(0, 10) : [];
  return (
    <Notice tone="bad">
      {error.message}
      {faults.map(({ path, message }, at) => (
        <div key={at}>
          {path && `${path}: `}
          {sentence(message)}
        </div>
      ))}
    </Notice>
  );
}
