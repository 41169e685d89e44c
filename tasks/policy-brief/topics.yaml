# The cases of scaffolding.yaml and token-tax.yaml: a model-written reconstruction, as are the gold briefs.
# The studies are real. A model summarised them from memory, so read the paper before you quote a figure.
- id: automation
  topic: Automation is changing entry-level knowledge work.
  gold: file://../../gold/policy-brief/automation.md
  authors: [Brynjolfsson, Noy, Dell'Acqua, Chandar, Humlum]
  studies:
    - source: Brynjolfsson, Li and Raymond (2023), "Generative AI at Work"
      finding: A staggered rollout of an AI assistant to about 5,000 support agents raised issues resolved per hour by 14%, and by 34% among novices.
    - source: Noy and Zhang (2023), Science
      finding: In an experiment with 453 professionals, ChatGPT cut the time for writing tasks by 40% and raised quality by 18%. Weaker writers gained most.
    - source: Dell'Acqua and others (2023), "Navigating the Jagged Technological Frontier"
      finding: In an experiment with 758 consultants, GPT-4 helped on tasks within its reach. On one beyond it, users were 19 points less likely to be right.
    - source: Brynjolfsson, Chandar and Chen (2025), "Canaries in the Coal Mine?"
      finding: In US payroll data, employment at ages 22 to 25 in the most exposed occupations fell by about 13% in relative terms. The study is observational.
    - source: Humlum and Vestergaard (2025), "Large Language Models, Small Labor Market Effects"
      finding: Danish surveys linked to registers show almost no effect of chatbot adoption on earnings or hours in the first two years.

- id: remote-work
  topic: Remote work affects productivity.
  gold: file://../../gold/policy-brief/remote-work.md
  authors: [Bloom, Gibbs, Atkin, Emanuel]
  studies:
    - source: Bloom, Liang, Roberts and Ying (2015), Quarterly Journal of Economics
      finding: Call-centre volunteers at Ctrip, randomised to four days a week at home, performed 13% better but were promoted less for the same performance.
    - source: Bloom, Han and Liang (2024), Nature
      finding: Among 1,612 graduate employees, two randomised days a week at home cut quitting by a third and left performance grades unchanged.
    - source: Gibbs, Mengel and Siemroth (2023), Journal of Political Economy Microeconomics
      finding: When over 10,000 IT professionals went fully remote in the pandemic, hours rose and output per hour fell by 8 to 19%.
    - source: Atkin, Schoar and Shinde (2023), "Working from Home, Worker Sorting and Development"
      finding: Data-entry workers in India who were randomised to work at home were 18% less productive than those in the office.
    - source: Emanuel, Harrington and Pallais (2023), "The Power of Proximity to Coworkers"
      finding: Software engineers who sat near their team got more feedback on their code, junior ones above all, at some cost to senior output.

- id: social-media
  topic: Social media affects the mental health of adolescents.
  gold: file://../../gold/policy-brief/social-media.md
  authors: [Braghieri, Allcott, Orben, Kelly]
  studies:
    - source: Braghieri, Levy and Makarin (2022), American Economic Review
      finding: Facebook's staggered arrival at US colleges worsened an index of student mental health by about 0.085 standard deviations.
    - source: Allcott, Braghieri, Eichmeyer and Gentzkow (2020), American Economic Review
      finding: Adults randomised to leave Facebook for four weeks reported well-being about 0.09 standard deviations higher.
    - source: Orben and Przybylski (2019), Nature Human Behaviour
      finding: Across about 355,000 adolescents, digital technology use explained at most 0.4% of the variation in well-being.
    - source: Orben, Przybylski, Blakemore and Kievit (2022), Nature Communications
      finding: In UK panel data, heavier use predicted lower life satisfaction a year later at ages 11 to 13 in girls, 14 to 15 in boys, and 19 in both.
    - source: Kelly, Zilanawala, Booker and Sacker (2018), EClinicalMedicine
      finding: Among about 11,000 UK 14-year-olds, heavy use went with depressive symptoms, more so in girls. Poor sleep and harassment were among the pathways.

- id: cash-transfers
  topic: Cash transfers affect poverty in the long run.
  gold: file://../../gold/policy-brief/cash-transfers.md
  authors: [Haushofer, Blattman, Aizer, Parker, Baird]
  studies:
    - source: Haushofer and Shapiro (2016), Quarterly Journal of Economics
      finding: Randomised unconditional transfers in Kenya raised monthly consumption by over a fifth after about nine months, and raised assets and well-being.
    - source: "Blattman, Fiala and Martinez (2020), American Economic Review: Insights"
      finding: Randomised start-up grants in Uganda had raised earnings by 38% after four years. After nine, the control group had caught up.
    - source: Aizer, Eli, Ferrie and Lleras-Muney (2016), American Economic Review
      finding: Sons of mothers accepted for the US Mothers' Pension lived about a year longer than sons of rejected applicants, with more schooling and income.
    - source: Parker and Vogl (2023), Economic Journal
      finding: Children exposed early to Mexico's conditional transfer Progresa had more schooling and better work outcomes as adults, women above all.
    - source: Baird, McIntosh and Özler (2019), Journal of Development Economics
      finding: In a Malawi trial, most gains from unconditional transfers to adolescent girls had gone two years after the payments stopped.

- id: peer-effects
  topic: Classmates affect what students learn.
  gold: file://../../gold/policy-brief/peer-effects.md
  authors: [Sacerdote, Carrell, Duflo, Angrist]
  studies:
    - source: Sacerdote (2001), Quarterly Journal of Economics
      finding: Randomly assigned roommates at Dartmouth affected each other's grades modestly and fraternity membership too, but not the choice of major.
    - source: Carrell, Sacerdote and West (2013), Econometrica
      finding: Squadrons designed from earlier peer estimates to help the weakest US Air Force Academy students lowered their grades in a randomised test.
    - source: Duflo, Dupas and Kremer (2011), American Economic Review
      finding: In a trial in 121 Kenyan schools, tracking by prior achievement raised scores by about 0.14 standard deviations, in the lower track too.
    - source: Carrell, Hoekstra and Kuka (2018), American Economic Review
      finding: One disruptive classmate in a primary class of 25 lowered the others' earnings at ages 24 to 28 by about 3%.
    - source: Abdulkadiroğlu, Angrist and Pathak (2014), Econometrica
      finding: Students just admitted to exam schools in Boston and New York had far stronger peers than those just refused, and about the same scores.

- id: antibiotics
  topic: Antibiotics are prescribed more often than they are needed.
  gold: file://../../gold/policy-brief/antibiotics.md
  authors: [Fleming-Dutra, Meeker, Hallsworth, Linder, Gulliford]
  studies:
    - source: Fleming-Dutra and others (2016), JAMA
      finding: National surveys for 2010 and 2011 suggest that about 30% of US outpatient antibiotic prescriptions were unnecessary.
    - source: Meeker and others (2016), JAMA
      finding: In a trial in 47 US practices, written justification cut inappropriate prescribing by 7 points more than the control, and peer comparison by 5.
    - source: Hallsworth and others (2016), The Lancet
      finding: In a trial in England, a letter telling practices that they were among the top fifth of prescribers cut dispensing by 3.3% over six months.
    - source: Linder and others (2017), JAMA
      finding: A year after the Meeker trial's interventions stopped, inappropriate prescribing had risen again. Only peer comparison still beat the control.
    - source: Gulliford and others (2016), BMJ
      finding: UK practices that prescribed less for respiratory infections saw slightly more pneumonia and quinsy, and no more meningitis or mastoiditis.
