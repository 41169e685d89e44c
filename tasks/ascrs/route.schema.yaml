type: object
additionalProperties: false
required: [kind]
properties:
  kind: { type: string, enum: [classify, analyze, synthesize] }
