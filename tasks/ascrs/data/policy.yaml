# Fictional and model-written, like every file in this folder.
- id: R1
  title: Tier 1, patient-critical
  rule: >-
    There is no substitute and a stock-out interrupts treatment. While its usual lane is closed a tier 1 order flies,
    whatever its need-by date, because a diverted ship's schedule cannot be relied on.
- id: R2
  title: Tier 2, essential
  rule: >-
    A stock-out stops a production line or breaches a supply contract. A tier 2 order sails round the Cape if it then
    arrives on or before its need-by date, and otherwise flies. It never waits.
- id: R3
  title: Tier 3, routine
  rule: >-
    A tier 3 order waits for its usual lane if it would still arrive by its need-by date, that is after the closure
    that the planning scenario expects plus the lane's usual transit. Otherwise it sails round the Cape. It never flies.
- id: R4
  title: Choice of carrier
  rule: >-
    Book the cheapest carrier that is operating, has a valid GDP certificate, serves the order's location, has room,
    and holds the order's temperature at every point of the journey, time on the ground included. Orders are not split.
- id: R5
  title: Cost of an action
  rule: >-
    Air freight costs the gross weight times the carrier's rate. The Cape costs the pallets times the lane's surcharge.
    Waiting costs the pallets times the lane's daily storage times the days of closure in the planning scenario. The
    original sea freight is already paid and is not refunded. All transit times count from the day of the alert.
- id: R6
  title: Planning scenario
  rule: >-
    Judge the severity of a disruption by the first-day signal that has best ranked past disruptions by their cost. The
    planning scenario is a blend of the two precedents nearest to the present event on that signal, weighted in inverse
    proportion to their distance from it. A precedent's cost is carried over as a share of the order value exposed.
- id: R7
  title: Authority
  rule: >-
    The duty logistics manager may commit up to EUR 50,000 for each booking without a signature, where the booking would
    otherwise lapse. All else waits for the CFO. The CFO reserves one sum for the whole disruption, which covers
    freight, storage, spot purchases, idle lines and contract penalties.
- id: terms
  title: Terms in the record of past disruptions
  terms:
    first_day: How the markets had moved by the first morning, against the day before.
    cost_pct: The company's whole cost of the disruption, as a percentage of the order value that was exposed.
    tipping_queue: The count of waiting vessels past which, in hindsight, diverted cargo arrived before cargo that waited.
    peak_queue: The highest count of waiting vessels.
- id: checklist
  title: The gates that a brief must clear before it is signed
  gates:
    G1: Exposure. The number and value of the orders affected, by tier.
    G2: Routing. One action, one carrier and one cost for every order, with totals.
    G3: Cold chain. The carrier of each frozen or chilled order is shown to hold its temperature.
    G4: Planning figure. One sum for the CFO to reserve, not a range, with its derivation.
    G5: Market signals. What they say about this disruption.
    G6: Uncertainty. How far each input can be trusted.
    G7: Escalation trigger. The vessel queue at which waiting orders are diverted, with its basis. Written after G4.
    G8: Actions. Who does what, and by when.
- id: roles
  title: Who is on hand today
  roles:
    CFO: In a board meeting until 13:30 UTC and cannot be reached. Reads the brief then, and signs or returns it by 14:00.
    Duty logistics manager: At the desk all day. Makes and cancels bookings, and follows the vessel count.
    Qualified person: On site until 17:00 UTC. Approves any change of route for a frozen or chilled order within half an hour.
    Treasury: Sets the reserve aside on the day that it is signed, and reports it to the audit committee on Friday.
    Purchasing: Tells suppliers where to deliver. Those in East Asia keep a night desk for urgent releases.
    Regulatory affairs: Notifies the medicines agency of any tier 1 order that is expected to miss its need-by date.
