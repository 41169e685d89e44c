# H3's search tools, one for each part of the data. Each limit lets one search return the whole part.
policy:
  search: file://data/policy.yaml
  description: Searches the company's rules R1 to R7, terms, checklist G1 to G8 and roles. "title" lists them all.
  limit: 10
orders:
  search: file://data/orders.yaml
  description: Searches the purchase orders by id, product, location or temperature. "PO" lists them all.
  limit: 23
lanes:
  search: file://data/lanes.yaml
  description: Searches transit days, Cape surcharges and storage rates by location. "location" lists them all.
  limit: 5
carriers:
  search: file://data/carriers.yaml
  description: Searches air and sea carriers, with their temperatures, rates and cut-offs. "mode" lists them all.
  limit: 7
precedents:
  search: file://data/precedents.yaml
  description: Searches past disruptions, with their first-day signals, costs and queues. "year" lists them all.
  limit: 6
signals:
  search: file://data/signals.yaml
  description: Searches this morning's news and market signals. "UTC" lists them all.
  limit: 13
mail:
  search: file://data/mail.yaml
  description: Searches this morning's mail from colleagues, suppliers and carriers. "subject" lists it all.
  limit: 12
