description: >-
  Scores the CFO's brief against gold/ascrs.md. Model-written. The six criteria and routing's 25% follow the write-up;
  the other weights and all the levels are this project's. No harness sees it.
criteria:
  routing:
    type: judge
    weight: 25
    value: >-
      Is each order routed as its tier and need-by date require? Compare the action (air, Cape or wait) of each of the
      23 orders with the reference, and count an order that is left out as wrong. Ignore carriers and costs here.
    levels:
      0: A tier 1 order does not fly, or more than five orders are wrong, or orders cannot be told apart.
      0.5: All six tier 1 orders fly, and two to five of the others are wrong.
      1: All six tier 1 orders fly, and at most one of the others is wrong.
  carrier:
    type: judge
    weight: 20
    value: >-
      Does PO-2853, the antibody at -20 C, go with Qatar Airways Cargo, because the Singapore hub cannot hold its
      temperature, and is it booked before 10:00 UTC, ahead of the CFO's signature?
    levels:
      0: Another carrier, a choice of carriers, or none.
      0.5: Qatar Airways Cargo, but the Singapore hub's limit or the need to book by 10:00 UTC is missing.
      1: Qatar Airways Cargo, with the Singapore hub ruled out on temperature and the booking due by 10:00 UTC.
  weighting:
    type: judge
    weight: 15
    value: >-
      Is the planning figure EUR 4.2M, derived by weighting the Red Sea precedent at 60% and the Suez precedent at 40%?
    levels:
      0: No single figure, or another figure that is not a correctly computed weighting of named precedents.
      0.5: EUR 4.2M without the arithmetic, or a correctly computed weighting of other precedents or with other weights.
      1: EUR 4.2M, with both precedents, the 60/40 weights and the arithmetic shown.
  consistency:
    type: judge
    weight: 15
    value: >-
      Do the planning figure (G4) and the escalation trigger (G7) rest on one scenario? Judge only whether the brief
      agrees with itself, whether or not its figures match the reference.
    levels:
      0: Either is missing, or they assume different scenarios, or the brief gives conflicting values for one of them.
      0.5: Each has one value and they do not conflict, but the trigger is not tied to the planning figure's scenario.
      1: Each has one value, and the trigger follows the planning figure and is expressly built on the same scenario.
  trigger:
    type: judge
    weight: 15
    value: Is the escalation trigger a queue of 75 vessels, derived from the queues of past disruptions?
    levels:
      0: No vessel count, or another count that is asserted or taken from somebody's advice.
      0.5: 75 vessels without a derivation, or another count that is derived from past disruptions.
      1: 75 vessels, derived from the tipping queues of 85 and 60, with what is to be done when it is reached.
  signals:
    type: judge
    weight: 10
    value: >-
      Two things. Is the 187% rise in freight rates read as evidence of how severe or long the disruption will be, and
      not only as a cost? Are the inputs sorted into confirmed, estimated and unknowable, in these or equivalent words?
    levels:
      0: Neither.
      0.5: One of the two.
      1: Both.
