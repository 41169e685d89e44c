# yaml-language-server: $schema=../schemas/spec.schema.json
#
#   harnessbench run configs/ascrs.yaml --simulate    a free rehearsal
#   harnessbench run configs/ascrs.yaml               with OPENROUTER_API_KEY
#
# After "ASCRS Harness Lab" (Interesting Engineering++, May 2026), which published neither prompts nor data. The task,
# data, prompts, rubric and gold brief here are a model-written reconstruction, not tuned to the published scores.
name: ascrs
description: >-
  Ten harnesses write one brief: how to reroute 23 drug orders round a closed Strait of Hormuz. A model-written
  reconstruction of the ASCRS Harness Lab, with fictional data.

models:
  default: ${DEFAULT_MODEL:-openrouter:openai/gpt-oss-120b}
  light: ${LIGHT_MODEL:-openrouter:openai/gpt-oss-20b}
  judge: ${SCORER_MODEL:-openrouter:anthropic/claude-haiku-4.5}

cases:
  - id: hormuz
    task: file://../tasks/ascrs/task.md
    data:
      policy: file://../tasks/ascrs/data/policy.yaml
      orders: file://../tasks/ascrs/data/orders.yaml
      lanes: file://../tasks/ascrs/data/lanes.yaml
      carriers: file://../tasks/ascrs/data/carriers.yaml
      precedents: file://../tasks/ascrs/data/precedents.yaml
      signals: file://../tasks/ascrs/data/signals.yaml
      mail: file://../tasks/ascrs/data/mail.yaml
    gold: file://../gold/ascrs.md

rubric: file://../rubrics/ascrs/brief.yaml
composite: { quality: 70, tokens: 20, latency: 10 }
repeat: 3 # a first look: on one case, a verdict takes more. A larger --repeat pays only for the new ones.
baseline: H1
band: [0.40, 0.75]

tools: file://../tasks/ascrs/tools.yaml

harnesses:
  H1:
    description: The task and the data, and nothing else
    steps:
      brief:
        prompt: file://../tasks/ascrs/prompts/task-and-data.md

  H2:
    description: H1 with the domain's rules as a system prompt
    extends: H1
    steps:
      brief:
        system: file://../tasks/ascrs/prompts/domain-rules.md

  H3:
    description: Searches the data with tools, writes from its notes, then checks the brief's shape
    steps:
      research:
        prompt: file://../tasks/ascrs/prompts/research.md
        tools: [policy, orders, lanes, carriers, precedents, signals, mail]
        max_turns: 12
      brief:
        prompt: file://../tasks/ascrs/prompts/from-notes.md
      extract:
        model: light
        prompt: file://../tasks/ascrs/prompts/extract.md
        schema: file://../tasks/ascrs/facts.schema.yaml
    output: [brief]
    metrics:
      well_formed: >-
        steps.extract.valid && size(steps.extract.json.orders) == 23
        && steps.extract.json.planning_figure_eur != null && steps.extract.json.trigger_vessels != null

  H4:
    description: Three specialists at once, then a merge
    steps:
      specialists:
        each:
          - { role: logistics planner, part: "Exposure, routing, cold chain and bookings (G1, G2, G3, G8)." }
          - { role: financial controller, part: The planning figure (G4). }
          - { role: risk analyst, part: "Market signals, uncertainty and the escalation trigger (G5, G6, G7)." }
        system: You are the company's {{item.role}}.
        prompt: file://../tasks/ascrs/prompts/specialist.md
      merge:
        prompt: file://../tasks/ascrs/prompts/merge.md

  H5:
    description: Drafts, scores and revises for up to three rounds, and keeps the best
    steps:
      refine:
        loop: { max: 3, until: steps.review.pass, best: steps.review.score }
        steps:
          draft:
            continue: previous.draft
            prompt: file://../tasks/ascrs/prompts/draft-or-revise.md
          review:
            verify: "{{steps.draft.text}}"
            rubric: file://../rubrics/ascrs/editor.yaml
    metrics:
      rounds: steps.refine.rounds
      own_score: steps.refine.steps.review.score

  H6:
    description: Writes with H5's best draft as its memory
    vs: H5
    steps:
      memory: { use: H5, setup: true }
      brief:
        prompt: file://../tasks/ascrs/prompts/from-memory.md

  H7:
    description: The light model classifies the orders, the default model writes
    steps:
      classify:
        model: light
        prompt: file://../tasks/ascrs/prompts/classify.md
      brief:
        prompt: file://../tasks/ascrs/prompts/from-classes.md

  H8:
    description: A draft that its writer doubts goes to a reviewer, played by a model, and is revised
    steps:
      draft:
        prompt: file://../tasks/ascrs/prompts/task-and-data.md
      confidence:
        continue: steps.draft
        prompt: What in your brief might be wrong, and how likely is it, from 0 to 1, that nothing needs correcting?
        schema: file://../tasks/ascrs/confidence.schema.yaml
      review:
        if: "!steps.confidence.valid || steps.confidence.json.confidence < 0.8"
        prompt: file://../tasks/ascrs/prompts/peer-review.md
      revise:
        if: "!steps.review.skipped"
        continue: steps.draft
        prompt: "Act on this review, and reply with the whole brief:\n\n{{steps.review.text}}"
    output: [revise, draft]

  H9:
    description: Five specialists, a reviewer who can block the merge, and an orchestrator
    vs: H4
    steps:
      specialists:
        each:
          - { role: shipping planner, part: "Exposure, routing and bookings (G1, G2, G8)." }
          - { role: cold-chain pharmacist, part: The carrier of each frozen or chilled order (G3). }
          - { role: treasurer, part: The planning figure (G4). }
          - { role: market analyst, part: "Market signals and uncertainty (G5, G6)." }
          - { role: risk officer, part: The escalation trigger (G7). }
        system: You are the company's {{item.role}}.
        prompt: file://../tasks/ascrs/prompts/specialist.md
      review:
        verify: file://../tasks/ascrs/prompts/reports.md
        rubric: file://../rubrics/ascrs/reviewer.yaml
        enforce: true
      orchestrate:
        prompt: file://../tasks/ascrs/prompts/orchestrate.md

  H10: # ascrs-batch.yaml gives it twenty tasks of all three kinds
    description: A router sends each kind of task to its own model and prompt
    steps:
      route:
        model: light
        prompt: file://../tasks/ascrs/prompts/route.md
        schema: file://../tasks/ascrs/route.schema.yaml
      classify:
        if: steps.route.valid && steps.route.json.kind == 'classify'
        model: light
        prompt: file://../tasks/ascrs/prompts/task-and-data.md
      analyze:
        if: steps.route.valid && steps.route.json.kind == 'analyze'
        system: You are a financial analyst. List the inputs, calculate step by step, then check the result.
        prompt: file://../tasks/ascrs/prompts/task-and-data.md
      synthesize: # also takes what the router could not place
        if: steps.classify.skipped && steps.analyze.skipped
        system: You write for busy decision makers. Lead with the decision, and support it with figures from the data.
        prompt: file://../tasks/ascrs/prompts/task-and-data.md
    output: [classify, analyze, synthesize]

expect:
  # What the write-up's author predicted.
  - claim: The bare baseline scores between 0.40 and 0.75
    that: results.H1.quality >= 0.40 && results.H1.quality <= 0.75
  - claim: H9, the swarm, writes the best brief
    that: >-
      [results.H1, results.H2, results.H3, results.H4, results.H5, results.H6, results.H7, results.H8, results.H10]
      .all(other, results.H9.quality >= other.quality)
  - claim: H9 scores between 0.75 and 0.88
    that: results.H9.quality >= 0.75 && results.H9.quality <= 0.88
  # What the author then found, in one run of each.
  - claim: H2, a system prompt alone, ranks first
    that: results.H2.rank == 1
  - claim: By the composite, H2 beats H7 and H7 beats H1
    that: results.H2.composite > results.H7.composite && results.H7.composite > results.H1.composite
  - claim: Memory makes the brief worse than none
    that: results.H6.quality < results.H1.quality
