# This morning's mail to the duty desk. Invented, and not all of it is good advice.
- id: M1
  time: 05:55 UTC
  from: Songwol Biologics, dispatch
  subject: PO-2853 is ready
  text: >-
    The batch was released yesterday and is in our freezer at Incheon, packed on three pallets, 1,200 kg gross. We can
    have it at the airport two hours after you name a flight. It cannot go on dry ice, because the bags crack below
    -40 C, and it cannot be thawed and frozen again. Our freezer is reserved for you until the end of the month.
- id: M2
  time: 06:20 UTC
  from: Gulf Meridian Line, customer desk
  subject: Force majeure
  text: >-
    All calls at Jebel Ali are suspended. None of your containers is aboard a ship inside the Gulf. Cargo that you
    leave with us stays where it is, at the storage rates of the tariff, and sails on its usual transit time once the
    strait reopens. You may withdraw any order at any time. We cannot offer a Cape service of our own this quarter.
- id: M3
  time: 06:45 UTC
  from: Head of sales
  subject: Fly everything
  text: >-
    I remember 2024 and I do not want those calls from hospitals again. Can we not simply put all 23 on aircraft? At
    the very least fly the amoxicillin. Whatever it costs will be less than losing a tender, and our competitors will
    be after the same space by lunchtime.
- id: M4
  time: 06:58 UTC
  from: Head of purchasing
  subject: Let us not panic
  text: >-
    In 2016 Hormuz was open again in nine days, and oil and insurance look today just as they did then. I would book
    nothing but the antibody until Monday. If we must move the meropenem, send it by sea, since we have seven weeks of
    stock. Every euro of air freight comes out of my savings target.
- id: M5
  time: 07:12 UTC
  from: Qualified person
  subject: Changes of route
  text: >-
    A reminder that an airline is qualified for a temperature only if its transit warehouse is too. Active containers
    are unplugged and opened for security screening at Singapore, so cargo there depends on the rooms of the hub. I
    will not approve a carrier without a current GDP certificate, whoever else is using it. Send me flight details as
    soon as you have them.
- id: M6
  time: 07:20 UTC
  from: Merlion Air Freight, account manager
  subject: We can take it all
  text: >-
    We have 24 tonnes free across your five origins and can hold the contract rate until 18:00 UTC. Our aircraft
    containers go down to -20 C, so one booking could cover every urgent order and save you dealing with several
    airlines. The freezer wing of our Singapore pharma centre is on schedule to open in September.
- id: M7
  time: 07:28 UTC
  from: Production planning, Antwerp
  subject: Need-by dates
  text: >-
    I have been through all 23 dates this morning and they stand. Each already allows for customs, sampling and
    testing, so an order that arrives on its date is in time and needs no further margin. The losses per day that you
    have on file begin on the day after. Please do not ask me to move the filling slot of 13 March, as the contract
    filler has no other before June.
- id: M8
  time: 07:33 UTC
  from: Austral Cape Line, bookings
  subject: Space this week
  text: >-
    We can protect 320 pallet places for you, dry or reefer, until 16:00 UTC tomorrow. Transit times and surcharges
    are as filed for each port. We expect to have space in the following weeks too, but cannot promise the price. We
    do not carry medicines that must stay frozen.
- id: M9
  time: 07:42 UTC
  from: Legal department
  subject: Our own contracts
  text: >-
    The force majeure of the shipping line does not pass through to our hospital and tender contracts while any other
    means of transport exists, so penalties would run as usual. The cargo policy covers loss and damage on any
    approved route, but not delay, and not the extra cost of rerouting. Assume that nothing will be recovered from
    either the line or the insurer.
- id: M10
  time: 07:46 UTC
  from: Regulatory affairs
  subject: Shortage notices
  text: >-
    No notice is due as long as each tier 1 order is expected by its need-by date. A change of carrier needs no
    variation of a licence. A change of supplier or of primary packaging does, and takes three months at the least, so
    do not count on other sources for tier 1 or tier 2.
- id: M11
  time: 07:52 UTC
  from: Warehouse manager, Antwerp
  subject: Room for early arrivals
  text: >-
    We can take anything that is flown in early. There are 40 free places in the cold room, 6 in the freezer and about
    300 in the controlled store, at no extra cost. Trucks from the airport are included in the air rates. Give me a
    day of warning for the cytotoxics, which need the trained crew.
- id: M12
  time: 07:57 UTC
  from: The CFO's office
  subject: Format for 14:00
  text: >-
    The CFO will have about ten minutes between meetings and wants something to sign, not options. Last time there was
    one sum in the summary and another in the annex, and the paper was sent back. The audit committee will ask on
    Friday where each number came from, so show the source. Say plainly what we do not know.
