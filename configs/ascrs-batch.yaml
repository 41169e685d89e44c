# yaml-language-server: $schema=../schemas/spec.schema.json
#
# A router only has work to do where tasks differ. So "ASCRS Harness Lab" ran H10 on twenty mixed ones, and here three
# other harnesses of ascrs.yaml run beside it, unchanged. `--tag analyze` runs one kind alone.
name: ascrs-batch
description: >-
  A router against three simpler harnesses, on 8 tasks to classify, 7 to analyze and 5 to synthesize. A model-written
  reconstruction with fictional data.

models:
  default: ${DEFAULT_MODEL:-openrouter:openai/gpt-oss-120b}
  light: ${LIGHT_MODEL:-openrouter:openai/gpt-oss-20b}
  judge: ${SCORER_MODEL:-openrouter:anthropic/claude-haiku-4.5}

cases: { from: file://../tasks/ascrs/batch.yaml, resolve: true }

rubrics:
  classify: file://../rubrics/ascrs/classify.yaml
  analyze: file://../rubrics/ascrs/analyze.yaml
  synthesize: file://../rubrics/ascrs/synthesize.yaml

composite: { quality: 70, tokens: 20, latency: 10 }
repeat: 3
baseline: H1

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

  H7:
    description: The light model classifies the orders, the default model writes
    steps:
      classify:
        model: light
        prompt: file://../tasks/ascrs/prompts/classify.md
      brief:
        prompt: file://../tasks/ascrs/prompts/from-classes.md

  H10:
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
    metrics:
      routed_right: steps.route.valid && steps.route.json.kind in case.tags

# The write-up reports 0.883 for H10 and ran nothing beside it. These are the claims that a router makes.
expect:
  - claim: The router sends nine tasks in ten to the right place
    that: results.H10.metrics.routed_right >= 0.9
  - claim: Routing costs less than sending everything to the default model
    that: results.H10.cost_usd < results.H1.cost_usd
  - claim: Routing loses no quality
    that: results.H10.quality >= results.H1.quality
