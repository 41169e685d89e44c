# yaml-language-server: $schema=../schemas/spec.schema.json
#
#   harnessbench run configs/quickstart.yaml
#
# The model's real replies are recorded, so this needs no key and no server. Edit a prompt or add `--repeat 5`, and
# just the new calls go to your own Ollama (`ollama pull smollm2:360m-instruct-q8_0`).
name: quickstart
description: A small model turns 24 model-written support messages into JSON tickets.

models:
  default: { id: "ollama:smollm2:360m-instruct-q8_0", temperature: 0.7, max_tokens: 80 }
recordings: ../tasks/quickstart/recordings.jsonl

cases: file://../tasks/quickstart/messages.yaml
rubric: file://../rubrics/quickstart.yaml
repeat: 3

harnesses:
  bare:
    description: The instructions and the message
    steps:
      ticket:
        system: file://../tasks/quickstart/instructions.md
        prompt: "{{case.message}}"

  schema:
    description: A JSON Schema constrains the reply
    extends: bare
    steps:
      ticket:
        schema: file://../tasks/quickstart/ticket.schema.yaml

  examples:
    description: Four worked examples come first
    extends: bare
    steps:
      ticket:
        messages: file://../tasks/quickstart/examples.yaml

  both:
    description: The schema and the examples
    extends: [schema, examples]
    vs: examples

  vote:
    description: Three tickets, and a majority on each field
    vs: both
    steps:
      tries: { use: both, samples: 3 }
      ticket:
        compute: |-
          {
            'order': majority(steps.tries.items.map(t, json(t.text).order)),
            'product': majority(steps.tries.items.map(t, json(t.text).product)),
            'problem': majority(steps.tries.items.map(t, json(t.text).problem))
          }

  verify:
    description: The bare prompt, sent back with notes until the ticket passes three checks, twice at most
    steps:
      mend:
        loop: { max: 3, until: steps.check.pass, best: steps.check.score }
        steps:
          ticket:
            system: file://../tasks/quickstart/instructions.md
            continue: previous.ticket
            prompt: |-
              {{#if previous}}Correct these keys, and reply with the whole JSON ticket.
              {{previous.check.notes}}{{else}}{{case.message}}{{/if}}
          check:
            verify: "{{steps.ticket.text}}"
            rubric: file://../rubrics/quickstart-check.yaml
    metrics: { rounds: steps.mend.rounds }
