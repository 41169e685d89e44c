# Invented events. policy.yaml explains the terms.
- name: Malacca haze closure
  year: 2013
  first_day: { freight_rate_rise_pct: 30, oil_price_rise_pct: 2, war_risk_premium_multiple: 1 }
  closed_days: 4
  exposed_eur: 6000000
  cost_eur: 240000
  cost_pct: 4
  tipping_queue: 30
  peak_queue: 41
  timeline:
    - { day: 1, queue: 18, event: "Pilotage is suspended." }
    - { day: 3, queue: 41, event: "Rain is forecast, and most ships stay." }
    - { day: 4, queue: 35, event: "Daylight passages resume." }
  review: >-
    Smoke cut visibility and pilots stopped work. The backlog cleared within a week of reopening. We flew four routine
    orders that could have waited, which made up most of the cost and led to the rule that tier 3 never flies.
- name: Gulf of Oman mine scare
  year: 2016
  first_day: { freight_rate_rise_pct: 75, oil_price_rise_pct: 15, war_risk_premium_multiple: 9 }
  closed_days: 9
  exposed_eur: 8000000
  cost_eur: 720000
  cost_pct: 9
  tipping_queue: 40
  peak_queue: 66
  timeline:
    - { day: 1, queue: 29, event: "Two tankers report near misses." }
    - { day: 4, queue: 48, event: "Minesweepers arrive." }
    - { day: 8, queue: 66, event: "A swept channel is declared." }
    - { day: 9, queue: 58, event: "The first convoy passes." }
  review: >-
    The only earlier closure of Hormuz itself, and the one that the press is recalling today. Oil and insurance jumped,
    but the container lines kept their ships on station, and convoys began once the channel had been swept.
- name: Red Sea convoy suspension
  year: 2018
  first_day: { freight_rate_rise_pct: 215, oil_price_rise_pct: 5, war_risk_premium_multiple: 6 }
  closed_days: 45
  exposed_eur: 11000000
  cost_eur: 3520000
  cost_pct: 32
  tipping_queue: 85
  peak_queue: 190
  timeline:
    - { day: 1, queue: 55, event: "Naval escorts are withdrawn." }
    - { day: 5, queue: 85, event: "Cape sailings begin to fill." }
    - { day: 26, queue: 190, event: "Talks fail for the second time." }
    - { day: 45, queue: 120, event: "Escorts return." }
  review: >-
    The lines withdrew their ships within two days, while official statements spoke of a week. Freight was a tenth of
    our cost. The rest came from spot purchases, two idle lines and hospital contract penalties. The board was given
    three different estimates in one paper and put off its decision by four days.
- name: Jebel Ali terminal outage
  year: 2020
  first_day: { freight_rate_rise_pct: 110, oil_price_rise_pct: 0, war_risk_premium_multiple: 1 }
  closed_days: 13
  exposed_eur: 12500000
  cost_eur: 1750000
  cost_pct: 14
  tipping_queue: 50
  peak_queue: 88
  timeline:
    - { day: 1, queue: 24, event: "Cranes stop at every berth." }
    - { day: 5, queue: 50, event: "Ships begin to skip the port." }
    - { day: 10, queue: 88, event: "Work restarts on paper records." }
    - { day: 13, queue: 61, event: "Systems are restored." }
  review: >-
    The terminal's systems failed and boxes could not be found. A frozen batch that we diverted by air thawed in a
    transit warehouse, although both flights held their temperature, and had to be destroyed.
- name: Suez bank collapse
  year: 2022
  first_day: { freight_rate_rise_pct: 145, oil_price_rise_pct: 7, war_risk_premium_multiple: 1 }
  closed_days: 20
  exposed_eur: 13000000
  cost_eur: 2860000
  cost_pct: 22
  tipping_queue: 60
  peak_queue: 240
  timeline:
    - { day: 1, queue: 38, event: "The canal authority promises ten days." }
    - { day: 4, queue: 60, event: "The first lines turn south." }
    - { day: 17, queue: 240, event: "A second slip is cleared." }
    - { day: 20, queue: 205, event: "Traffic resumes one way." }
  review: >-
    Dredging took twice as long as announced. We had agreed to divert at a round 100 vessels, a number with no basis,
    and by the time that it was reached the Cape sailings were full for a fortnight.
- name: Bab el-Mandeb blockade
  year: 2024
  first_day: { freight_rate_rise_pct: 340, oil_price_rise_pct: 9, war_risk_premium_multiple: 8 }
  closed_days: 96
  exposed_eur: 14000000
  cost_eur: 6300000
  cost_pct: 45
  tipping_queue: 110
  peak_queue: 155
  timeline:
    - { day: 1, queue: 70, event: "Three ships are hit in one night." }
    - { day: 6, queue: 110, event: "Insurers withdraw cover." }
    - { day: 15, queue: 155, event: "Ships leave the queue faster than they join." }
    - { day: 96, queue: 20, event: "A ceasefire holds." }
  review: >-
    The latest and worst. Every line rewrote its network, and air rates tripled in the second week, so that those who
    booked on the first day paid least. We ran out of two hospital products for eleven days.
