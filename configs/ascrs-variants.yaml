# yaml-language-server: $schema=../schemas/spec.schema.json
#
# The four follow-ups that "ASCRS Harness Lab" proposes but does not run, each beside the harness that it would mend.
# H1, H5, H6 and H8 are those of ascrs.yaml, so after a run of that spec their calls come from the cache.
#
# H8-person asks at the terminal. Without one its trials wait for a later run, and the exit code is 3.
name: ascrs-variants
description: >-
  A gate on memory, a person as reviewer, a goal loop and a correction loop, on the Hormuz brief. A model-written
  reconstruction with fictional data.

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

harnesses:
  H1:
    description: The task and the data, and nothing else
    steps:
      brief:
        prompt: file://../tasks/ascrs/prompts/task-and-data.md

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

  H6-gated:
    description: H6, but a memory that contradicts itself or the data is left out
    extends: H6
    vs: H6
    steps:
      validity:
        verify: "{{steps.memory.text}}"
        rubric: file://../rubrics/ascrs/memory.yaml
      brief:
        prompt: file://../tasks/ascrs/prompts/from-valid-memory.md
    output: [brief]
    metrics:
      memory_used: steps.validity.pass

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

  H8-person:
    description: H8 with a person as the reviewer
    extends: H8
    vs: H8
    steps:
      review:
        prompt: null
        show: "{{steps.draft.text}}\n\nThe writer's doubts: {{steps.confidence.text}}"
        ask: What must change before the CFO sees this?

  goal-loop:
    description: Works until a judge finds the stated goal met, for at most five turns
    extends: H5
    vs: H5
    vars:
      goal: >-
        The CFO can sign the brief as it stands. It clears G1 to G8, follows the company's rules, and every figure in
        it can be traced to the data.
    steps:
      refine:
        loop: { max: 5, best: null }
        steps:
          draft:
            prompt: file://../tasks/ascrs/prompts/pursue-goal.md
          review:
            rubric:
              criteria:
                goal_met: { type: judge, value: "Is this goal met? If not, say what is left to do. {{vars.goal}}" }

  correction-loop:
    description: Checks only that G4 and G7 agree, and mends only those
    extends: H5
    vs: H5
    steps:
      refine:
        steps:
          draft:
            prompt: file://../tasks/ascrs/prompts/correct-g4-g7.md
          review:
            rubric: file://../rubrics/ascrs/g4-g7.yaml

# The write-up gives no figures for these. Each claim is the reason for trying the variant.
expect:
  - claim: A gate on memory improves H6
    that: results['H6-gated'].quality > results.H6.quality
  - claim: A person reviews better than a model
    that: results['H8-person'].quality > results.H8.quality
  - claim: A stated goal does better than an editor's score
    that: results['goal-loop'].quality > results.H5.quality
  - claim: The correction loop makes G4 and G7 agree more often than H1 does
    that: results['correction-loop'].criteria.consistency > results.H1.criteria.consistency
