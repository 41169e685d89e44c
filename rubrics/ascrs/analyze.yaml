description: A task whose answer is one number, on a last line that starts with "Answer:".
criteria:
  figure:
    type: number
    weight: 60
    extract: '(?:Answer|ANSWER|answer)\W*:[^\d]*([\d,.]+)'
    value: "{{gold.answer}}"
  working:
    type: judge
    weight: 40
    value: Could a reader check the result from the working? Compare its inputs and method with the reference's.
    levels:
      0: No working, or the wrong method.
      0.5: The right method, with an input that is wrong or not shown, or a slip in the arithmetic.
      1: The right inputs, method and arithmetic.
