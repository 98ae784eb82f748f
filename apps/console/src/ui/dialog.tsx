import { Modal, Stack } from '@mantine/core';
import { type ReactNode, useEffect, useState } from 'react';

export interface DialogProps {
  title: string;
  onClose: () => void;
  size?: 'md' | 'xl';
  children: ReactNode;
}

/** Mantine would put the focus on the close button, where a typed space closes the dialog. */
function markFirstField(body: HTMLElement | null): void {
  body?.querySelector(':is(input, select, textarea):enabled')?.setAttribute('data-autofocus', '');
}

/** Open for as long as it is rendered. Locking the page's scroll would take a <style> element. */
export function Dialog({ title, onClose, size = 'xl', children }: DialogProps) {
  const [opener] = useState(document.activeElement);
  useEffect(
    () => () => {
      if (opener instanceof HTMLElement) opener.focus();
    },
    [opener],
  );
  return (
    <Modal.Root opened onClose={onClose} size={size} lockScroll={false} closeOnClickOutside={false}>
      <Modal.Overlay />
      <Modal.Content>
        <Modal.Header role="presentation">
          <Modal.Title fw={600}>{title}</Modal.Title>
          <Modal.CloseButton aria-label="Close" />
        </Modal.Header>
        <Modal.Body>
          <Stack ref={markFirstField}>{children}</Stack>
        </Modal.Body>
      </Modal.Content>
    </Modal.Root>
  );
}
