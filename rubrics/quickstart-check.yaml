description: What a harness can check without the gold ticket. It calls no model; the hints become the verifier's notes.
criteria:
  order:
    type: expr
    value: string(json(output).order).matches('^[0-9]{5}$') && case.message.contains(json(output).order)
    hint: Give the five-digit order number from the message.
  product:
    type: expr
    value: >-
      json(output).product in ['backpack', 'blender', 'headphones', 'kettle', 'keyboard', 'lamp'] &&
      case.message.contains(json(output).product)
    hint: Give the product that the message is about, in one word.
  problem:
    type: expr
    value: json(output).problem in ['billing', 'broken', 'late', 'return']
    hint: Give one word of billing, broken, late or return.
