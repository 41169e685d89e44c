description: The verifier inside the harnesses. It sees neither the gold brief nor the rubric that scores the run.
pass: "{{vars.threshold}}"
scale: 50
criteria:
  testable:
    type: judge
    points: 10
    value: Could a researcher prove the main argument wrong? If not, say what to sharpen.
  sourced:
    type: judge
    points: 10
    value: Could a reader look up the support for each of three claims? Name any that lacks it.
  calibrated:
    type: judge
    points: 10
    value: Does the writer say how sure each claim is, and why? Name any that is overstated.
  balanced:
    type: judge
    points: 10
    value: Would an opponent feel fairly represented, and answered? If not, say what they would add.
  candid:
    type: judge
    points: 10
    value: Does the brief admit three concrete unknowns? Name any that is vague or missing.
