import { Button, Text } from '@mantine/core';
import { useState } from 'react';
import { FormDialog } from '../form/form-dialog.tsx';

interface Props {
  verb: string;
  what: string;
  effect: string;
  action: () => Promise<unknown>;
}

/** A button for what cannot be undone. */
export function Confirm({ verb, what, effect, action }: Props) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button
        size="compact-sm"
        variant="default"
        aria-label={`${verb} ${what}`}
        onClick={() => setAsking(true)}
      >
        {verb}
      </Button>
      {asking && (
        <FormDialog
          title={`${verb} ${what}?`}
          verb={verb}
          color="red"
          size="md"
          initial={{}}
          submit={action}
          onClose={() => setAsking(false)}
        >
          {() => <Text size="sm">{effect}</Text>}
        </FormDialog>
      )}
    </>
  );
}
