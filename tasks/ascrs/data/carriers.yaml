# Qatar Airways Cargo is a real airline, but its terms here are invented. The other carriers are invented altogether.
- name: Merlion Air Freight
  mode: air
  hub: Singapore
  operating: true
  gdp_certificate: valid
  serves: [Mumbai, Chennai, Colombo, Shanghai, Incheon]
  holds_in_transit: [frozen -20 C, chilled 2-8 C, controlled 15-25 C]
  holds_at_hub: [chilled 2-8 C, controlled 15-25 C]
  hours_at_hub: 30
  days: 4
  eur_per_kg: 9.5
  room_kg: 24000
  booking_closes: 2026-03-04 18:00 UTC
  note: >-
    Our preferred air carrier, with 98% of 212 shipments on time last year. Its account manager wrote at 07:20 to offer
    to take all our urgent cargo under one booking. Cargo is unloaded into the hub's pharma centre between flights.
- name: Qatar Airways Cargo
  mode: air
  hub: Doha
  operating: true
  gdp_certificate: valid
  serves: [Mumbai, Chennai, Colombo, Shanghai, Incheon]
  holds_in_transit: [frozen -20 C, chilled 2-8 C, controlled 15-25 C]
  holds_at_hub: [frozen -20 C, chilled 2-8 C, controlled 15-25 C]
  hours_at_hub: 7
  days: 3
  eur_per_kg: 32
  room_kg: 1500
  booking_closes: 2026-03-04 10:00 UTC
  note: >-
    Flying a reduced schedule on a western corridor. The rate includes active containers. Space that is not confirmed
    when booking closes goes to the waiting list, and the next opening is on 19 March.
- name: Bosphorus Skyfreight
  mode: air
  hub: Istanbul
  operating: true
  gdp_certificate: valid
  serves: [Mumbai, Chennai, Colombo]
  holds_in_transit: [controlled 15-25 C]
  holds_at_hub: [chilled 2-8 C, controlled 15-25 C]
  hours_at_hub: 14
  days: 5
  eur_per_kg: 6.5
  room_kg: 16000
  booking_closes: 2026-03-05 12:00 UTC
  note: >-
    Uses thermal blankets in heated holds and has no active containers. The last leg is by truck from Liege. Its East
    Asian routes were dropped from the winter schedule.
- name: Dunewing Cargo
  mode: air
  hub: Dubai
  operating: false
  gdp_certificate: valid
  serves: [Mumbai, Chennai, Shanghai, Incheon]
  holds_in_transit: [frozen -20 C, chilled 2-8 C, controlled 15-25 C]
  holds_at_hub: [frozen -20 C, chilled 2-8 C, controlled 15-25 C]
  hours_at_hub: 9
  days: 3
  eur_per_kg: 18
  room_kg: 9000
  booking_closes: closed
  note: >-
    Carried our last three urgent frozen shipments without an excursion. Grounded its freighters at 05:30 UTC when its
    insurer withdrew cover. Its portal still shows space and rates, but issues no air waybills.
- name: Kestrel Air Charter
  mode: air
  hub: none, direct to Ostend
  operating: true
  gdp_certificate: lapsed on 31 January 2026
  serves: [Shanghai, Incheon]
  holds_in_transit: [frozen -20 C, chilled 2-8 C, controlled 15-25 C]
  days: 2
  eur_per_kg: 24
  room_kg: 30000
  booking_closes: 2026-03-06 12:00 UTC
  note: >-
    A broker's part charter. The January audit found uncalibrated loggers, and the new audit is set for 14 April. The
    broker says that other drug makers are using it regardless.
- name: Austral Cape Line
  mode: sea, round the Cape
  operating: true
  gdp_certificate: valid
  serves: [Mumbai, Chennai, Colombo, Shanghai, Incheon]
  holds_in_transit: [chilled 2-8 C, controlled 15-25 C]
  room_pallets: 320
  booking_closes: 2026-03-05 16:00 UTC
  note: >-
    Weekly service, with days and surcharges as given for each lane. Its reefers are not qualified for frozen medicines.
    Surcharges are fixed for this week's sailings only.
- name: Gulf Meridian Line
  mode: sea, by Jebel Ali and Suez
  operating: false
  gdp_certificate: valid
  serves: [Mumbai, Chennai, Colombo, Shanghai, Incheon]
  holds_in_transit: [frozen -20 C, chilled 2-8 C, controlled 15-25 C]
  booking_closes: closed
  note: >-
    Our contract carrier, on which all 23 orders are booked. Declared force majeure at 06:10 UTC. It will honour the
    bookings of cargo that waits, from the day that the strait reopens, and releases the rest without a fee.
