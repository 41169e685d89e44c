description: A third for each field of the ticket. The JSON may be fenced or stand amid prose.
criteria:
  # 48213 and "48213" are the same order.
  order: { type: expr, value: "json(output).order in [gold.order, string(gold.order)]" }
  product: { type: expr, value: json(output).product == gold.product }
  problem: { type: expr, value: json(output).problem == gold.problem }
