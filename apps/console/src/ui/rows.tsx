import { Table, Text } from '@mantine/core';
import type { Key, ReactNode } from 'react';
import { spelledOut } from './spelled-out.ts';

interface Props<Row> {
  rows: Row[];
  /** Each heading, and what goes under it. */
  columns: Record<string, false | ((row: Row) => ReactNode)>;
  empty: string;
  keyOf?: (row: Row) => Key;
  marked?: (row: Row) => boolean;
}

export function Rows<Row>({ rows, columns, empty, keyOf, marked }: Props<Row>) {
  if (rows.length === 0) return <Empty>{empty}</Empty>;
  const shown = Object.entries(columns).flatMap(([heading, cell]) => (cell ? { heading, cell } : []));
  return (
    <div className="rows" tabIndex={0}>
      <Table>
        <Table.Thead>
          <Table.Tr>
            {shown.map(({ heading }) => (
              <Table.Th key={heading}>{heading}</Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row, at) => (
            <Table.Tr key={keyOf?.(row) ?? at} data-marked={marked?.(row) || undefined}>
              {shown.map(({ heading, cell }) => (
                <Table.Td key={heading} data-heading={heading}>
                  <div>{legible(cell(row))}</div>
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </div>
  );
}

const legible = (cell: ReactNode) => (typeof cell === 'string' ? spelledOut(cell) : cell);

export function Empty({ children }: { children: string }) {
  return (
    <Text c="dimmed" size="sm" ta="center" py="xl">
      {children}
    </Text>
  );
}
