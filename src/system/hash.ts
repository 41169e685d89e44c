import { hash, timingSafeEqual } from 'node:crypto';

/** 132 bits of SHA-256 as 22 URL-safe characters. Stored keys are made of it, so it cannot change. */
export function digest(data: string | Uint8Array): string {
  return hash('sha256', data, 'base64url').slice(0, 22);
}

/** Takes the same time wherever the two differ, so that a caller cannot guess the secret letter by letter. */
export function isSameSecret(given: string, secret: string): boolean {
  return timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', secret, 'buffer'));
}
