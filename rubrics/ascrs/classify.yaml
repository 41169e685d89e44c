description: A task whose answer is one word, on a last line that starts with "Answer:".
criteria:
  label:
    type: expr
    weight: 70
    extract: '(?:Answer|ANSWER|answer)\W*:\W*(\w+)'
    value: output.lowerAscii() == gold.answer
  reason:
    type: judge
    weight: 30
    value: Does the output give the reason that decides the matter, as the reference's working does?
    levels:
      0: No reason, or a wrong one.
      0.5: A true and relevant reason, but not the deciding fact.
      1: The deciding fact.
