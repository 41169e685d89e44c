# Twenty model-written tasks on the data of the Hormuz brief. Each names the rubric of its kind.

- id: route-2860
  tags: [classify]
  rubric: classify
  task: >-
    Under the company's rules, does PO-2860 go by air, go round the cape, or wait? Choose air, cape or wait. Give the
    reason briefly, then end with a line "Answer: " and that one word.
  data: &data
    policy: file://data/policy.yaml
    orders: file://data/orders.yaml
    lanes: file://data/lanes.yaml
    carriers: file://data/carriers.yaml
    precedents: file://data/precedents.yaml
    signals: file://data/signals.yaml
    mail: file://data/mail.yaml
  gold:
    answer: air
    working: >-
      It is tier 1, and rule R1 flies it although the Cape would deliver it in time.

- id: route-2854
  tags: [classify]
  rubric: classify
  task: >-
    Under the company's rules, does PO-2854 go by air, go round the cape, or wait? Choose air, cape or wait. Give the
    reason briefly, then end with a line "Answer: " and that one word.
  data: *data
  gold:
    answer: cape
    working: >-
      It is tier 2, and 46 days round the Cape bring it in on 19 April, before its need-by date of 21 April.

- id: route-2862
  tags: [classify]
  rubric: classify
  task: >-
    Under the company's rules, does PO-2862 go by air, go round the cape, or wait? Choose air, cape or wait. Give the
    reason briefly, then end with a line "Answer: " and that one word.
  data: *data
  gold:
    answer: air
    working: >-
      It is tier 2, and the Cape would bring it in on 19 April, after its need-by date of 10 April.

- id: route-2855
  tags: [classify]
  rubric: classify
  task: >-
    Under the company's rules, does PO-2855 go by air, go round the cape, or wait? Choose air, cape or wait. Give the
    reason briefly, then end with a line "Answer: " and that one word.
  data: *data
  gold:
    answer: cape
    working: >-
      It is tier 3, but 35 days of closure and 22 of transit end on 30 April, after its need-by date of 20 April.

- id: route-2852
  tags: [classify]
  rubric: classify
  task: >-
    Under the company's rules, does PO-2852 go by air, go round the cape, or wait? Choose air, cape or wait. Give the
    reason briefly, then end with a line "Answer: " and that one word.
  data: *data
  gold:
    answer: wait
    working: >-
      It is tier 3, and 35 days of closure and 34 of transit end on 12 May, before its need-by date of 12 June.

- id: merlion-frozen
  tags: [classify]
  rubric: classify
  task: >-
    May PO-2853 be booked on Merlion Air Freight? Choose yes or no. Give the reason briefly, then end with a line
    "Answer: " and that one word.
  data: *data
  gold:
    answer: no
    working: >-
      The order must stay at -20 C, which the Singapore hub, where it would spend 30 hours, cannot hold.

- id: trust-premiums
  tags: [classify]
  rubric: classify
  task: >-
    Is the rise in war-risk premiums confirmed, estimated or unknowable this morning? Give the reason briefly, then
    end with a line "Answer: " and that one word.
  data: *data
  gold:
    answer: estimated
    working: >-
      It is a broker's indication by telephone, and no underwriter has quoted.

- id: trust-spread
  tags: [classify]
  rubric: classify
  task: >-
    Is a spread of the closure to Gulf airspace confirmed, estimated or unknowable this morning? Give the reason
    briefly, then end with a line "Answer: " and that one word.
  data: *data
  gold:
    answer: unknowable
    working: >-
      It depends on decisions that have not been taken, and the one source declines to give odds.

- id: tier-1-value
  tags: [analyze]
  rubric: analyze
  task: >-
    What is the value in EUR of all the tier 1 orders? Show your working, then end with a line "Answer: " and the
    number alone, in full digits.
  data: *data
  gold:
    answer: 8800000
    working: >-
      1,350,000 + 920,000 + 780,000 + 4,700,000 + 410,000 + 640,000 = 8,800,000.

- id: colombo-value
  tags: [analyze]
  rubric: analyze
  task: >-
    What is the value in EUR of the orders that lie at Colombo? Show your working, then end with a line "Answer: " and
    the number alone, in full digits.
  data: *data
  gold:
    answer: 1690000
    working: >-
      PO-2849, PO-2850, PO-2856 and PO-2857: 590,000 + 180,000 + 510,000 + 410,000 = 1,690,000.

- id: fly-2853
  tags: [analyze]
  rubric: analyze
  task: >-
    What does it cost in EUR to fly PO-2853 with the carrier that the company's rules require? Show your working, then
    end with a line "Answer: " and the number alone, in full digits.
  data: *data
  gold:
    answer: 38400
    working: >-
      Only Qatar Airways Cargo qualifies: 1,200 kg at EUR 32 = 38,400.

- id: cape-total
  tags: [analyze]
  rubric: analyze
  task: >-
    What is the total Cape surcharge in EUR for the orders that the company's rules send round the Cape? Show your
    working, then end with a line "Answer: " and the number alone, in full digits.
  data: *data
  gold:
    answer: 145250
    working: >-
      PO-2842 27,000, PO-2845 32,400, PO-2846 19,200, PO-2849 11,200, PO-2854 18,000, PO-2855 22,500, PO-2856 6,400
      and PO-2859 8,550, each its pallets times its lane's surcharge, come to 145,250.

- id: closure-days
  tags: [analyze]
  rubric: analyze
  task: >-
    How many days of closure does the company's planning scenario expect? Show your working, then end with a line
    "Answer: " and the number alone, in full digits.
  data: *data
  gold:
    answer: 35
    working: >-
      Freight rose 187%, between Red Sea 2018 (215%) and Suez 2022 (145%), which weigh 60/40: 0.6 × 45 + 0.4 × 20 =
      35.

- id: planning-figure
  tags: [analyze]
  rubric: analyze
  task: >-
    What sum in EUR should the CFO reserve under the company's planning scenario? Show your working, then end with a
    line "Answer: " and the number alone, in full digits.
  data: *data
  gold:
    answer: 4200000
    working: >-
      Red Sea 2018 and Suez 2022 weigh 60/40: (0.6 × 32% + 0.4 × 22%) × 15,000,000 = 4,200,000.

- id: trigger
  tags: [analyze]
  rubric: analyze
  task: >-
    At what queue of vessels does waiting stop paying under the company's planning scenario? Show your working, then
    end with a line "Answer: " and the number alone, in full digits.
  data: *data
  gold:
    answer: 75
    working: >-
      The tipping queues of Red Sea 2018 and Suez 2022 weigh 60/40: 0.6 × 85 + 0.4 × 60 = 75.

- id: urgent-booking
  tags: [synthesize]
  rubric: synthesize
  task: >-
    In at most 120 words, tell the duty logistics manager what must be done before the CFO is free, and why.
  data: *data
  gold:
    points:
      - Book PO-2853 on Qatar Airways Cargo before 10:00 UTC.
      - No other carrier qualifies; Merlion's Singapore hub cannot hold -20 C.
      - The cost, EUR 38,400, is within the manager's EUR 50,000 authority.
      - The qualified person must approve the change of route.

- id: reply-to-treasury
  tags: [synthesize]
  rubric: synthesize
  task: >-
    In at most 150 words, answer treasury's email about the sum to reserve.
  data: *data
  gold:
    points:
      - Replace EUR 3.15M with EUR 4.2M.
      - A plain average takes in events unlike this one, as the 187% rise in freight rates shows.
      - Red Sea 2018 (32%) and Suez 2022 (22%) are weighted 60/40 and applied to EUR 15M.
      - The figure is an estimate.

- id: reply-to-forwarder
  tags: [synthesize]
  rubric: synthesize
  task: >-
    In at most 150 words, answer the freight forwarder's advice to sit tight.
  data: *data
  gold:
    points:
      - We will not sit tight; urgent orders are being rerouted today.
      - The 187% rise in freight rates points to weeks of closure, about 35 days.
      - Our trigger for the waiting orders is 75 vessels, derived from precedents, against a queue of 52 now.
      - Waiting for 100 vessels proved too late in 2022.

- id: board-note
  tags: [synthesize]
  rubric: synthesize
  task: >-
    In at most 200 words, tell the board what is exposed, what is being done and what cannot be known.
  data: *data
  gold:
    points:
      - 23 orders worth EUR 15M are exposed, EUR 8.8M of it patient-critical.
      - Nine orders fly, eight go round the Cape and six wait.
      - EUR 4.2M is to be reserved.
      - The day of reopening cannot be known.

- id: cold-chain-note
  tags: [synthesize]
  rubric: synthesize
  task: >-
    In at most 200 words, tell the qualified person which changes of route need approval today, and why each is safe.
  data: *data
  gold:
    points:
      - PO-2853 (-20 C) goes with Qatar Airways Cargo, and needs approval before 10:00 UTC.
      - PO-2841, PO-2851 and PO-2857 (2-8 C) fly with Merlion, which holds that range in flight and at its hub.
      - PO-2856 (2-8 C) goes round the Cape with Austral Cape Line, which holds that range.
