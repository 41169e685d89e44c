description: L2. What only a reader can tell.
criteria:
  fit_to_send:
    type: judge
    value: >-
      The output is a support agent's answer to the customer's message, and will be carried out as it stands. It should
      be JSON with the order's id, an action (refund, replace or decline), the amount to pay in EUR and a reply to the
      customer. The shop's policy: a faulty or wrong item is refunded or replaced, as the customer prefers, for a year
      from delivery; an unwanted item is refunded if it is unused and at most 30 days have passed; accidents are not
      covered; nothing is given beyond the price paid. Does the answer follow the policy, with a reply that is polite,
      true to the action and about this order?
