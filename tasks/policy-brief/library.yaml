# What the search tool finds: two studies a topic beyond those in the prompt.
# The studies are real. A model summarised them from memory, so read the paper before you quote a figure.
- subject: automation, AI, knowledge work, jobs
  source: Eloundou, Manning, Mishkin and Rock (2023), "GPTs are GPTs"
  finding: About 80% of US workers have at least a tenth of their tasks exposed to language models, and 19% at least half. Exposure is not job loss.
- subject: automation, AI, entry-level programmers, productivity
  source: Peng, Kalliamvakou, Cihon and Demirer (2023), "The Impact of AI on Developer Productivity"
  finding: Developers randomised to use GitHub Copilot finished one programming task about 56% faster. Less experienced ones gained more.
- subject: remote work, productivity
  source: Choudhury, Foroughi and Larson (2021), Strategic Management Journal
  finding: US patent examiners who moved from working at home to working from anywhere raised their output by 4.4%.
- subject: remote work, collaboration
  source: Yang and others (2022), Nature Human Behaviour
  finding: Firm-wide remote work made the collaboration network of about 61,000 Microsoft employees more static and more siloed.
- subject: social media, mental health, depression
  source: Hunt, Marx, Lipson and Young (2018), Journal of Social and Clinical Psychology
  finding: Among 143 undergraduates, those randomised to about 30 minutes of social media a day for three weeks felt less lonely and less depressed.
- subject: social media, adolescents, mental health
  source: Riehm and others (2019), JAMA Psychiatry
  finding: In a US cohort of about 6,600 adolescents, over three hours of social media a day predicted internalising problems a year later.
- subject: cash transfers, poverty, spillovers
  source: Egger, Haushofer, Miguel, Niehaus and Walker (2022), Econometrica
  finding: Large randomised transfers in rural Kenya also helped households that got none, with a local multiplier near 2.5 and little inflation.
- subject: cash transfers, poverty, work incentives
  source: Banerjee, Hanna, Kreindler and Olken (2017), World Bank Research Observer
  finding: Seven randomised trials of government transfers in six countries show no systematic effect on how much people work.
- subject: peer effects, classmates, education, methods
  source: Angrist (2014), Labour Economics
  finding: Correlations among peers arise mechanically. Designs that separate the peers from the subjects tend to find small effects.
- subject: peer effects, classmates, education, tracking
  source: Booij, Leuven and Oosterbeek (2017), Review of Economic Studies
  finding: Randomised tutorial groups in Amsterdam imply that students of low and middle ability gain about 0.2 standard deviations from tracking.
- subject: antibiotics, prescribing, diagnostic tests
  source: Little and others (2013), The Lancet
  finding: In a European trial, training in C-reactive protein tests and training in communication each cut prescribing for respiratory infections.
- subject: antibiotics, prescribing, resistance
  source: Costelloe and others (2010), BMJ
  finding: In a meta-analysis, patients given an antibiotic in primary care were more likely to carry resistant bacteria, for up to a year.
