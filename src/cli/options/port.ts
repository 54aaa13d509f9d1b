import { InvalidArgumentError } from 'commander';

export function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('It must be a port number, or 0 for any free one.');
  return Number(text);
}
