import { METER_URL_MARK, type MeterAccess } from '../system/meter-access.ts';
import { mapTexts } from '../system/redact.ts';
import { usesBubblewrap } from './launch.ts';
import { METER_ORIGIN } from './meter-relay.ts';
import type { CommandRequest, Confinement, View } from './types.ts';

/** A command as it is started. */
export interface Invocation {
  confinement: Confinement;
  request: CommandRequest;
  meter?: View['meter'];
  onStart?(): void;
  onExit?(): void;
}

/** Gives a command the meter's address and a throwaway key, in place of any real one. */
export async function withMeter(
  confinement: Confinement,
  request: CommandRequest,
  meter: MeterAccess,
): Promise<Invocation> {
  const line = meter.newLine();
  const origin = usesBubblewrap(confinement) ? METER_ORIGIN : undefined;
  const withUrl = <T>(value: T): T => mapTexts(value, (text) => text.replaceAll(METER_URL_MARK, line.url(origin)));
  const { argv, stdin, files } = request;
  return {
    confinement: { ...confinement, env: line.env(confinement.env, origin) },
    request: { ...request, ...withUrl({ argv, stdin, files }) },
    meter: { socket: origin ? await meter.socket() : '', port: new URL(line.url()).port },
    onStart: () => meter.lease(line),
    onExit: () => meter.release(),
  };
}
