// Compiled from the schemas in src/shape by the build.
import type { ValidateFunction } from 'ajv';

export const validateSpec: ValidateFunction;
export const validateRubric: ValidateFunction;
