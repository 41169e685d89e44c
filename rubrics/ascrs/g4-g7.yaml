description: The correction loop's check. It reads two sections of the brief and knows neither's right answer.
criteria:
  one_figure:
    type: judge
    value: Does G4 commit to one sum, which the rest of the brief never contradicts? If not, quote the rival sums.
  one_scenario:
    type: judge
    value: Is the trigger in G7 worked out from the same assumptions as G4? If not, say where they part.
