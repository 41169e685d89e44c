# From each place where cargo now lies to Antwerp. Days count from the day of the alert.
- location: Mumbai
  usual_days: 22
  cape_days: 36
  cape_surcharge_eur_per_pallet: 900
  storage_eur_per_pallet_day: 12
  note: Nhava Sheva is working normally. Exporters are pulling boxes off Gulf services, and the yard is 84% full.
- location: Chennai
  usual_days: 25
  cape_days: 38
  cape_surcharge_eur_per_pallet: 950
  storage_eur_per_pallet_day: 10
  note: Cape cargo goes by feeder to Colombo first, which the transit time and the surcharge include.
- location: Colombo
  usual_days: 21
  cape_days: 33
  cape_surcharge_eur_per_pallet: 800
  storage_eur_per_pallet_day: 14
  note: >-
    The feeder Lanka Heron turned back overnight and landed our containers here. They are in the bonded pharma
    warehouse, on power, and can be released to a ship or to the airport today.
- location: Shanghai
  usual_days: 34
  cape_days: 46
  cape_surcharge_eur_per_pallet: 1200
  storage_eur_per_pallet_day: 11
  note: Export clearance already granted for sea can be changed to air on the same day.
- location: Incheon
  usual_days: 36
  cape_days: 49
  cape_surcharge_eur_per_pallet: 1300
  storage_eur_per_pallet_day: 15
  note: The port and the airport are an hour apart by refrigerated truck. Suppliers deliver to either at no charge.
