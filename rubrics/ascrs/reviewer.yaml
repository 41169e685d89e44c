description: The reviewer inside H9, who reads five specialists' reports. Any "no" blocks the merge.
criteria:
  safe:
    type: judge
    value: >-
      Is every frozen or chilled order given a carrier that, by the company's data, can be booked and keeps it at its
      temperature?
  mergeable:
    type: judge
    value: >-
      Can these reports be merged without choosing between rival scenarios or rival carriers for one order? Overlaps,
      rounding and slips that an editor could mend do not count.
  covered:
    type: judge
    value: Between them, do the reports give an action for every order, a sum to reserve and a trigger?
