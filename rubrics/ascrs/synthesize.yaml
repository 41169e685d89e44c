description: A short text for a named reader. The gold answer lists the points that it must make.
criteria:
  coverage:
    type: judge
    weight: 50
    value: How many of the reference's points does the output make, with the right figures?
    levels:
      0: Fewer than half.
      0.5: At least half, but not all.
      1: All.
  faithful:
    type: judge
    weight: 30
    value: Does the output agree with the company's data?
    levels:
      0: An invented or wrong fact would change what the reader does.
      0.5: A minor fact is invented or wrong.
      1: Nothing is invented or wrong.
  fit:
    type: judge
    weight: 20
    value: Is it written for the reader that the task names, with the main point first, and about as short as was asked?
    levels:
      0: Neither suited to the reader nor near the length.
      0.5: One of the two.
      1: Both.
