import { Button, Group } from '@mantine/core';
import { useState } from 'react';
import { useCan } from '../access/me.ts';
import { api } from '../api/client.ts';
import { TextField } from '../form/fields.tsx';
import { FormDialog } from '../form/form-dialog.tsx';
import { Notice } from '../ui/notice.tsx';
import { Tag } from '../ui/tag.tsx';
import { useHalts } from './use-halts.ts';

/** Of a connector, of a session, or with neither of the whole workspace. */
export function HaltSwitch({ connector, session_id }: { connector?: string; session_id?: string }) {
  const can = useCan();
  const { data } = useHalts();
  // Fixed when the dialog opens: somebody else's halt must not turn this one into a resume.
  const [wanted, setWanted] = useState<boolean>();
  const what = connector ? `connector ${connector}` : session_id ? `session ${session_id}` : 'the workspace';
  const halt = data?.items.find((each) => each.connector === connector && each.session_id === session_id);
  const halted = (connector ?? session_id) ? halt !== undefined : data?.halted;
  const verb = (halting: boolean) => (halting ? 'Halt' : 'Resume');
  return (
    <Group gap="xs" wrap="nowrap" w="max-content">
      {halted && <Tag of="halted" />}
      {can('developer') && (
        <Button
          size="compact-sm"
          variant="default"
          aria-label={`${verb(!halted)} ${what}`}
          onClick={() => setWanted(!halted)}
        >
          {verb(!halted)}
        </Button>
      )}
      {wanted !== undefined && (
        <FormDialog
          title={`${verb(wanted)} ${what}?`}
          verb={verb(wanted)}
          color={wanted ? 'red' : undefined}
          size="md"
          initial={{ halted: wanted, connector, session_id }}
          submit={(body) => api('put', '/api/workspace/halt', { body })}
          onClose={() => setWanted(undefined)}
        >
          {() => (
            <>
              <TextField path="reason" label="Reason" placeholder="For the audit trail" />
              {wanted && halt && (
                <Notice tone="note">
                  {halt.actor} has halted it already{halt.reason && `: “${halt.reason}”`}. That halt and its
                  reason stay.
                </Notice>
              )}
            </>
          )}
        </FormDialog>
      )}
    </Group>
  );
}
