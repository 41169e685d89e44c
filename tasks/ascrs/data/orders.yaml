# Invented orders and suppliers. `location` is where the cargo can be collected today; `need_by` is at Antwerp.
- id: PO-2841
  product: Insulin glargine cartridges
  supplier: Coromar Biologics
  tier: 1
  value_eur: 1350000
  status: in transit, at the port of loading
  location: Chennai
  temperature: chilled 2-8 C
  gross_kg: 3800
  pallets: 9
  packed_as: Cartons of five cartridges in insulated pallet shippers
  shelf_life_months: 24
  need_by: 2026-04-01
  needed_at: hospital and pharmacy distribution, Antwerp
  loss_eur_per_day_late: 46000
  if_late: Patients are moved to another insulin under medical supervision, and the regulator must be told.
  note: >-
    Stock for 41,000 patients runs out on the need-by date. The cartridges are ruined by freezing, so they must not
    share a container with frozen goods.
- id: PO-2842
  product: Amoxicillin trihydrate
  supplier: Sahyadra Actives
  tier: 2
  value_eur: 620000
  status: pending, ready at the supplier
  location: Mumbai
  temperature: controlled 15-25 C
  gross_kg: 18000
  pallets: 30
  packed_as: Lined fibre drums of 25 kg
  shelf_life_months: 48
  need_by: 2026-04-17
  needed_at: tablet and capsule plant, Antwerp
  loss_eur_per_day_late: 11000
  if_late: The antibiotics line stands idle with its crew on full pay.
  note: >-
    Feeds the oral antibiotics line, whose next campaign starts three days after the need-by date. Sales has asked for
    it to be flown, to be safe.
- id: PO-2843
  product: Microcrystalline cellulose
  supplier: Konkara Excipients
  tier: 3
  value_eur: 210000
  status: pending, ready at the supplier
  location: Mumbai
  temperature: controlled 15-25 C
  gross_kg: 24000
  pallets: 40
  packed_as: Paper sacks of 20 kg, stretch-wrapped
  shelf_life_months: 60
  need_by: 2026-06-05
  needed_at: tablet and capsule plant, Antwerp
  loss_eur_per_day_late: 1000
  if_late: Purchasing buys in Europe and pays the difference.
  note: >-
    A tablet filler, of which Antwerp holds three months. A qualified European source exists, at about a third more.
- id: PO-2844
  product: Heparin sodium
  supplier: Huaran Biochem
  tier: 1
  value_eur: 920000
  status: in transit, at the port of loading
  location: Shanghai
  temperature: controlled 15-25 C
  gross_kg: 1400
  pallets: 4
  packed_as: Sealed aluminium tins of 5 kg in tamper-evident crates
  shelf_life_months: 36
  need_by: 2026-04-10
  needed_at: sterile plant, Antwerp
  loss_eur_per_day_late: 38000
  if_late: Hospitals ration it, beginning with planned surgery.
  note: >-
    The active ingredient of an anticoagulant used in dialysis and surgery. There is no second qualified source.
- id: PO-2845
  product: Metformin hydrochloride
  supplier: Sahyadra Actives
  tier: 2
  value_eur: 380000
  status: pending, ready at the supplier
  location: Mumbai
  temperature: controlled 15-25 C
  gross_kg: 21600
  pallets: 36
  packed_as: Lined fibre drums of 50 kg
  shelf_life_months: 60
  need_by: 2026-04-24
  needed_at: tablet and capsule plant, Antwerp
  loss_eur_per_day_late: 8000
  if_late: The tender authority deducts a penalty from each late delivery.
  note: >-
    Supplies a national tender with penalties for late delivery. The drums cake in humid air and are packed with
    desiccant.
- id: PO-2846
  product: Aluminium blister foil
  supplier: Jinlu Packaging
  tier: 3
  value_eur: 260000
  status: pending, ready at the supplier
  location: Shanghai
  temperature: controlled 15-25 C
  gross_kg: 9600
  pallets: 16
  packed_as: Reels in wooden cases
  shelf_life_months: 24
  need_by: 2026-05-04
  needed_at: packing hall, Antwerp
  loss_eur_per_day_late: 3000
  if_late: Tablets are held in bulk drums until they can be packed.
  note: >-
    Printed with our artwork, so it cannot be bought elsewhere at short notice. Four packing lines draw on it.
- id: PO-2847
  product: Levetiracetam
  supplier: Palar Fine Chemicals
  tier: 2
  value_eur: 540000
  status: in transit, at the port of loading
  location: Chennai
  temperature: controlled 15-25 C
  gross_kg: 5200
  pallets: 10
  packed_as: Lined plastic drums of 25 kg
  shelf_life_months: 48
  need_by: 2026-04-02
  needed_at: tablet and capsule plant, Antwerp
  loss_eur_per_day_late: 14000
  if_late: Pharmacies switch patients between brands, which neurologists advise against.
  note: >-
    For epilepsy tablets. The order is already three weeks behind, after a batch failed its release test in January.
- id: PO-2848
  product: Carboplatin vials
  supplier: Trombara Oncology
  tier: 1
  value_eur: 780000
  status: pending, ready at the supplier
  location: Mumbai
  temperature: controlled 15-25 C
  gross_kg: 2600
  pallets: 7
  packed_as: Sleeved glass vials in leak-proof cases
  shelf_life_months: 24
  need_by: 2026-03-30
  needed_at: hospital distribution, Antwerp
  loss_eur_per_day_late: 41000
  if_late: Treatment cycles are postponed.
  note: >-
    Chemotherapy for 63 hospitals, already on a shortage list. Cytotoxic, and packed and declared for either sea or
    air.
- id: PO-2849
  product: Atorvastatin calcium
  supplier: Palar Fine Chemicals
  tier: 2
  value_eur: 590000
  status: in transit, landed by the feeder
  location: Colombo
  temperature: controlled 15-25 C
  gross_kg: 7200
  pallets: 14
  packed_as: Foil bags under nitrogen, in drums of 10 kg
  shelf_life_months: 36
  need_by: 2026-04-14
  needed_at: tablet and capsule plant, Antwerp
  loss_eur_per_day_late: 7000
  if_late: Wholesalers go on allocation and we lose shelf space to other generics.
  note: >-
    Left Chennai on 28 February. The supplier has been paid, so the goods are at our risk while they lie in bond.
- id: PO-2850
  product: Lactose monohydrate
  supplier: Konkara Excipients
  tier: 3
  value_eur: 180000
  status: in transit, landed by the feeder
  location: Colombo
  temperature: controlled 15-25 C
  gross_kg: 19200
  pallets: 32
  packed_as: Paper sacks of 25 kg, stretch-wrapped
  shelf_life_months: 30
  need_by: 2026-05-22
  needed_at: tablet and capsule plant, Antwerp
  loss_eur_per_day_late: 1000
  if_late: Safety stock falls below its target, with no effect on production.
  note: >-
    A routine top-up of safety stock. Its retest date is in 2028, so a long stay in the warehouse does no harm.
- id: PO-2851
  product: Latanoprost eye drops
  supplier: Hanbyeol Ophthalmics
  tier: 2
  value_eur: 460000
  status: pending, ready at the supplier
  location: Incheon
  temperature: chilled 2-8 C
  gross_kg: 2400
  pallets: 6
  packed_as: Dropper bottles in cartons, shielded from light
  shelf_life_months: 24
  need_by: 2026-04-15
  needed_at: wholesale distribution, Antwerp
  loss_eur_per_day_late: 9000
  if_late: Wholesalers buy a dearer brand and send us the bill.
  note: >-
    Finished packs for wholesalers, under a contract that lets them buy elsewhere at our expense once we run out.
- id: PO-2852
  product: Paracetamol granules
  supplier: Huaran Biochem
  tier: 3
  value_eur: 340000
  status: pending, ready at the supplier
  location: Shanghai
  temperature: controlled 15-25 C
  gross_kg: 26400
  pallets: 44
  packed_as: Bulk bags of 600 kg, one to a pallet
  shelf_life_months: 48
  need_by: 2026-06-12
  needed_at: tablet and capsule plant, Antwerp
  loss_eur_per_day_late: 1000
  if_late: The winter build starts later and needs weekend shifts.
  note: >-
    Builds stock for next winter. It is the most valuable routine order, and purchasing fears that prices will rise.
- id: PO-2853
  product: Monoclonal antibody, bulk drug substance
  supplier: Songwol Biologics
  tier: 1
  value_eur: 4700000
  status: in transit, at the port of loading
  location: Incheon
  temperature: frozen -20 C
  gross_kg: 1200
  pallets: 3
  packed_as: Single-use bags in rigid shells, with two loggers a pallet
  shelf_life_months: 36
  need_by: 2026-03-12
  needed_at: contract filler, Antwerp
  loss_eur_per_day_late: 120000
  if_late: The filling slot is lost, the next is in June, and 2,300 patients face a gap in treatment.
  note: >-
    One batch for a cancer therapy, with a filling slot the day after the need-by date. Two hours above -15 C writes it
    off, and a new batch takes seven months. The supplier finished five weeks late, so its sea booking was to be
    changed in any case.
- id: PO-2854
  product: Losartan potassium
  supplier: Dongtai Synthesis
  tier: 2
  value_eur: 430000
  status: pending, ready at the supplier
  location: Shanghai
  temperature: controlled 15-25 C
  gross_kg: 8400
  pallets: 15
  packed_as: Lined fibre drums of 25 kg
  shelf_life_months: 36
  need_by: 2026-04-21
  needed_at: tablet and capsule plant, Antwerp
  loss_eur_per_day_late: 6000
  if_late: The tablet campaign is split in two, with an extra clean-down.
  note: >-
    For blood pressure tablets. The need-by date already allows for the impurity tests that follow its arrival.
- id: PO-2855
  product: Hard gelatin capsule shells
  supplier: Konkara Excipients
  tier: 3
  value_eur: 230000
  status: pending, ready at the supplier
  location: Mumbai
  temperature: controlled 15-25 C
  gross_kg: 4500
  pallets: 25
  packed_as: Foil-lined cartons of 100,000 shells
  shelf_life_months: 60
  need_by: 2026-04-20
  needed_at: tablet and capsule plant, Antwerp
  loss_eur_per_day_late: 2000
  if_late: Capsule products are made later and their stock runs down.
  note: >-
    Light and bulky. Stock is lower than usual because a warehouse leak spoiled six pallets in February.
- id: PO-2856
  product: Calcitonin nasal spray
  supplier: Coromar Biologics
  tier: 2
  value_eur: 510000
  status: in transit, landed by the feeder
  location: Colombo
  temperature: chilled 2-8 C
  gross_kg: 3300
  pallets: 8
  packed_as: Glass spray bottles in cartons, upright
  shelf_life_months: 24
  need_by: 2026-04-28
  needed_at: wholesale distribution, Antwerp
  loss_eur_per_day_late: 5000
  if_late: A supply contract with two health insurers is breached.
  note: >-
    In a reefer on shore power. Stability data cover 90 days at sea, of which four have been used.
- id: PO-2857
  product: Oxytocin ampoules
  supplier: Coromar Biologics
  tier: 1
  value_eur: 410000
  status: in transit, landed by the feeder
  location: Colombo
  temperature: chilled 2-8 C
  gross_kg: 2200
  pallets: 5
  packed_as: Trays of ten ampoules in insulated pallet shippers
  shelf_life_months: 30
  need_by: 2026-03-27
  needed_at: hospital distribution, Antwerp
  loss_eur_per_day_late: 27000
  if_late: Maternity units fall back on a less effective medicine.
  note: >-
    Used against bleeding after childbirth. Maternity units hold about a week of stock beyond our own.
- id: PO-2858
  product: Ascorbic acid
  supplier: Dongtai Synthesis
  tier: 3
  value_eur: 250000
  status: pending, ready at the supplier
  location: Shanghai
  temperature: controlled 15-25 C
  gross_kg: 16800
  pallets: 28
  packed_as: Lined cartons of 25 kg
  shelf_life_months: 36
  need_by: 2026-05-29
  needed_at: tablet and capsule plant, Antwerp
  loss_eur_per_day_late: 1000
  if_late: Retailers are refunded for the promotion.
  note: >-
    For effervescent tablets sold over the counter. A late arrival would move a promotion, but affect no patient.
- id: PO-2859
  product: Sertraline hydrochloride
  supplier: Palar Fine Chemicals
  tier: 2
  value_eur: 350000
  status: in transit, at the port of loading
  location: Chennai
  temperature: controlled 15-25 C
  gross_kg: 4800
  pallets: 9
  packed_as: Lined plastic drums of 25 kg
  shelf_life_months: 48
  need_by: 2026-04-30
  needed_at: tablet and capsule plant, Antwerp
  loss_eur_per_day_late: 6000
  if_late: The campaign loses its slot and waits a month for another.
  note: >-
    For antidepressant tablets. Production planning says that the campaign cannot be moved past the need-by date.
- id: PO-2860
  product: Meropenem for injection
  supplier: Adyara Steriles
  tier: 1
  value_eur: 640000
  status: pending, ready at the supplier
  location: Chennai
  temperature: controlled 15-25 C
  gross_kg: 4400
  pallets: 11
  packed_as: Vials of dry powder in cartons of ten
  shelf_life_months: 36
  need_by: 2026-04-22
  needed_at: hospital distribution, Antwerp
  loss_eur_per_day_late: 33000
  if_late: Intensive care units restrict it to confirmed resistant infections.
  note: >-
    A last-line antibiotic for intensive care. Purchasing points out that stock is good and that a ship would be
    cheaper.
- id: PO-2861
  product: Borosilicate glass vials
  supplier: Adyara Glassworks
  tier: 3
  value_eur: 290000
  status: pending, ready at the supplier
  location: Chennai
  temperature: controlled 15-25 C
  gross_kg: 17100
  pallets: 38
  packed_as: Shrink-wrapped trays, not to be stacked
  shelf_life_months: 60
  need_by: 2026-05-18
  needed_at: sterile plant, Antwerp
  loss_eur_per_day_late: 2000
  if_late: The filling campaign is reordered to use other vial sizes first.
  note: >-
    Empty 10 ml vials for the summer filling campaign. Every extra handling breaks about one in two hundred.
- id: PO-2862
  product: Prefillable syringes
  supplier: Jinlu Packaging
  tier: 2
  value_eur: 420000
  status: in transit, at the port of loading
  location: Shanghai
  temperature: controlled 15-25 C
  gross_kg: 6100
  pallets: 22
  packed_as: Nested tubs in double sterile bags
  shelf_life_months: 36
  need_by: 2026-04-10
  needed_at: sterile plant, Antwerp
  loss_eur_per_day_late: 18000
  if_late: The sterile line stands idle and must be requalified after ten days.
  note: >-
    Sterile, and the only syringe named in the licence of our anticoagulant. The filling line stops without them.
- id: PO-2863
  product: Folding cartons and leaflets
  supplier: Hanbyeol Print
  tier: 3
  value_eur: 140000
  status: pending, ready at the supplier
  location: Incheon
  temperature: controlled 15-25 C
  gross_kg: 10000
  pallets: 20
  packed_as: Flat-packed in corrugated cases
  shelf_life_months: 24
  need_by: 2026-06-19
  needed_at: packing hall, Antwerp
  loss_eur_per_day_late: 1000
  if_late: The relaunch slips, and the old cartons are reprinted.
  note: >-
    New artwork for a relaunch in July. The present cartons may be used until then.
