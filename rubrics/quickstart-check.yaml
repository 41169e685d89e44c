description: What a harness can check without the gold ticket. It calls no model.
criteria:
  five_digits: { type: expr, value: "string(json(output).order).matches('^[0-9]{5}$')" }
  order_named: { type: expr, value: case.message.contains(string(json(output).order)) }
  product_named: { type: expr, value: case.message.contains(string(json(output).product)) }
