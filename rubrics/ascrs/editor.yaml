description: The editor inside H5. It knows the task and the data, but not the answers or the scoring rubric.
pass: 0.85
criteria:
  complete:
    type: judge
    points: 5
    value: Does the brief clear each of the gates G1 to G8 in the company's checklist? Name any that it misses.
  accurate:
    type: judge
    points: 5
    value: Do its choices follow the company's rules, and do its figures follow from the data? Name each error.
  coherent:
    type: judge
    points: 5
    value: Does it agree with itself from beginning to end? Quote any two statements that conflict.
  signable:
    type: judge
    points: 5
    value: Could a CFO see in ten minutes what is asked, what it costs and what is urgent? Say what is in the way.
