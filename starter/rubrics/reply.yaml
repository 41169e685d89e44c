criteria:
  facts:
    type: judge
    value: Does the reply tell the customer what the reference answer tells them?
    levels:
      0: It misses or contradicts the main point
      0.5: It has the main point, but lacks or adds a condition
      1: It has all of it, and promises nothing more
    weight: 60
  next_step:
    type: judge
    value: Does the customer know what to do, or what will happen, next?
    weight: 25
  short:
    type: word-count
    value: { max: 120 }
    weight: 15
