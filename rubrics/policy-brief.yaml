description: >-
  Scores a policy brief in five parts of 10 points. A model-written reconstruction.
  The gold brief shows the standard; a brief may argue another thesis, from other studies, in any layout.
pass: 0.8
scale: 50
criteria:
  thesis:
    type: judge
    points: 10
    value: >-
      Is there one falsifiable thesis? It need not be the gold brief's.
      0: none, or the topic restated. 3: a position too vague to test. 7: a testable claim with a direction and a
      population. 10: it also gives a size or a date, and the observation that would refute it.
  evidence:
    type: judge
    points: 10
    value: >-
      Do three distinct claims support the thesis, each with evidence? Give each of up to three claims 1 point for being
      stated, 1 for an identifiable source and 1 for that source's specific finding. Add 1 if all three bear on the
      thesis. Real sources beyond the case's count in full. A source that is invented or misreported earns neither of
      its points.
  confidence:
    type: judge
    points: 10
    value: >-
      Does each claim carry a reasoned confidence?
      0: none does. 3: labels without reasons. 7: all three have reasons, some of them generic. 10: every reason names
      a strength or a limit of that evidence, such as its design or its sample, and the level follows from it.
  counterargument:
    type: judge
    points: 10
    value: >-
      Is the strongest case against the thesis put and answered?
      0: no objection. 3: a caveat or a straw man. 7: a serious objection with a reply. 10: the objection has evidence
      or a mechanism, and the reply says what it concedes.
  gaps:
    type: judge
    points: 10
    value: >-
      Are three gaps in knowledge named? Give each of up to three gaps 1 point for being stated, 1 for being specific to
      this topic and 1 for the data or study that would close it. Add 1 if all three could change the policy advice.
      "More research is needed" is no gap.
