// A credential in a model's `extra` is part of each request. It stays out of Redis: a worker fills in its own.

import type { JsonObject } from '../../language/json.ts';
import { readPath } from '../../language/values.ts';
import type { Model, ModelRequest } from '../../models/types.ts';
import { CallError } from '../../system/errors.ts';
import { redact } from '../../system/redact.ts';
import type { Target, Work } from '../executor.ts';
import type { Posting } from './jobs.ts';

type Path = string[];

/** `mapTexts` gives only a text's key, and a worker needs the whole path to find its own value. */
function mapTextsWithPaths(value: unknown, change: (text: string, path: Path) => string, path: Path = []): unknown {
  if (typeof value === 'string') return change(value, path);
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, mapTextsWithPaths(inner, change, [...path, key])]);
  return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}

function mapExtra(request: ModelRequest, change: (text: string, path: Path) => string): ModelRequest {
  const extra = mapTextsWithPaths(request.sampling?.extra, change) as JsonObject;
  return { ...request, sampling: { ...request.sampling, extra } };
}

/** A run that has no key may leave the credential's field empty. */
function isCredential(model: Model, text: string, path: Path): boolean {
  return text
    ? redact(text, model.secrets) !== text
    : model.secrets.includes('') && readPath(model.sampling.extra, path) === '';
}

export function withholdCredentials({ kind, target, request }: Work): Posting {
  if (kind !== 'model' || !request.sampling?.extra) return { request };
  const withheld: string[] = [];
  const blanked = mapExtra(request, (text, path) => {
    if (!isCredential(target, text, path)) return text;
    withheld.push(path.join('.'));
    return '';
  });
  return { request: blanked, withheld };
}

/** Throws where this worker's copy of the spec has nothing in a credential's place. */
export function restoreCredentials({ kind, target }: Target, { request, withheld }: Posting): Work['request'] {
  if (kind !== 'model' || !withheld?.length) return request;
  return mapExtra(request as ModelRequest, (text, path) => {
    const place = path.join('.');
    if (text || !withheld.includes(place)) return text;
    const own = readPath(target.sampling.extra, path);
    if (typeof own === 'string') return own;
    throw new CallError('model', `Set models.${target.name}.extra.${place} on the worker: a job holds no credential.`);
  });
}
