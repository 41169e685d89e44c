import type { Environment } from '../spec/surroundings.ts';

/** A header or query parameter that carries a credential. */
export const CREDENTIAL_FIELD = /auth|key|token(?!s)|secret|passw|credential|cookie|signature|jwt|^(sig|code)$/i;

export function isCredentialVariable(name: string): boolean {
  return /(KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_?\d+)?$|API_?KEY|SECRET/i.test(name);
}

/** The values of the variables whose names say that they are credentials. */
export function credentialsIn(env: Environment): string[] {
  return Object.entries(env).flatMap(([name, value]) => (value && isCredentialVariable(name) ? [value.trim()] : []));
}
