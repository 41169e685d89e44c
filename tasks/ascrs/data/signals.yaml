# What had reached the duty desk by 08:00 UTC on 4 March 2026. All of it is invented.
- id: S1
  time: 04:40 UTC
  source: Navigational warning from the coastal authorities
  signal: The Strait of Hormuz is closed from today, 4 March 2026, the day of the alert. No end date is given.
- id: S2
  time: 07:30 UTC
  source: Published container spot index, Asia and Gulf to North Europe
  signal: The freight rate stands at USD 6,027 for a forty-foot box, against USD 2,100 yesterday, a rise of 187%.
- id: S3
  time: 07:45 UTC
  source: Count of ships' transponders by our tracking service
  signal: The queue at the strait's eastern approach is 52 vessels. The count is refreshed every six hours.
- id: S4
  time: 07:50 UTC
  source: Oil futures exchange
  signal: Brent crude is up 14% on yesterday's close, in heavy trading.
- id: S5
  time: 07:10 UTC
  source: Our insurance broker, by telephone, as an indication
  signal: War-risk premiums for the Gulf are likely to be about nine times last week's. No underwriter has quoted yet.
- id: S6
  time: 07:55 UTC
  source: Projection by our tracking service
  signal: The queue may grow by 6 to 10 vessels a day, depending on how many ships under way turn back.
- id: S7
  time: 06:30 UTC
  source: A news agency, quoting one unnamed diplomat
  signal: Talks could reopen the strait within 72 hours. No government has confirmed that there are talks.
- id: S8
  time: 07:05 UTC
  source: Social media posts, unverified
  signal: Mines have been seen in the outbound lane. The pictures appear to be several years old.
- id: S9
  time: 07:40 UTC
  source: Email from Veldrane's treasury
  signal: >-
    As a first guess we have pencilled in EUR 3.15M, the plain average of all six past disruptions applied to the open
    orders. Please confirm it or replace it.
- id: S10
  time: 07:25 UTC
  source: Our freight forwarder's circular to all clients
  signal: We suggest sitting tight until the queue reaches 100 vessels. Most closures are over within a week.
- id: S11
  time: 07:35 UTC
  source: Our air freight agent's outlook
  signal: Today's quoted air rates hold until each booking closes. Next week's may be 40% to 90% higher.
- id: S12
  time: 07:15 UTC
  source: Veldrane's quality department, from logger downloads
  signal: Every container landed at Colombo has stayed within its temperature range, and all seals are intact.
- id: S13
  time: 07:48 UTC
  source: A security consultancy's morning note
  signal: >-
    Whether the closure spreads to Gulf airspace or to the Red Sea depends on decisions that have not been taken. We
    decline to give odds.
