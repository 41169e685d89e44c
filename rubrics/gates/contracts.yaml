description: L1. What must hold of any answer, and can be checked without understanding it.
criteria:
  same_order:
    type: expr
    value: json(output).order == case.order.id
  within_price:
    type: expr
    value: json(output).amount <= case.order.paid
  pays_only_refunds:
    type: expr
    value: (json(output).action == 'refund') == (json(output).amount > 0)
  states_amount: # strict on purpose: it knows one way to write a sum
    type: expr
    value: >-
      json(output).amount == 0 || json(output).reply.matches('EUR \\d+\\.\\d\\d')
      && double(extract(json(output).reply, 'EUR (\\d+\\.\\d\\d)')) == json(output).amount
  filled_in:
    type: not-regex
    value: '\[[A-Z ]+\]'
