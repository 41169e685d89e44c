description: L0. The answer can be read by a program.
criteria:
  shape:
    type: is-json
    value:
      type: object
      additionalProperties: false
      required: [order, action, amount, reply]
      properties:
        order: { type: string }
        action: { enum: [refund, replace, decline] }
        amount: { type: number, minimum: 0 }
        reply: { type: string, minLength: 1 }
