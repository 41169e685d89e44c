type: object
additionalProperties: false
required: [doubts, confidence]
properties:
  doubts: { type: string, description: What is most likely to be wrong. }
  confidence: { type: number, minimum: 0, maximum: 1 }
