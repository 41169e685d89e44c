type: object
required: [checks]
additionalProperties: false
properties:
  checks:
    type: array
    minItems: 1
    items:
      type: object
      required: [feature, evidence, works]
      additionalProperties: false
      properties:
        feature: { type: string }
        evidence: { type: string }
        works: { type: boolean }
