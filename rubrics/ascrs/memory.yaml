description: Whether an earlier brief is fit to be remembered. Any "no" keeps it out of the prompt.
criteria:
  unambiguous:
    type: judge
    value: Does each quantity in this brief, such as the sum to reserve or a total, have the same value wherever it appears?
  current:
    type: judge
    value: Do the facts that it quotes agree with the company's data as it stands now?
