# yaml-language-server: $schema=../schemas/spec.schema.json
#
#   harnessbench run configs/app-builder.yaml    with OPENROUTER_API_KEY, bubblewrap, Chromium and playwright-core
#
# After Jiazhen Zhu, "I Ran One AI Task Through 4 Harness Architectures" (March 2026), which did not publish its prompts
# or tests. These are a model-written reconstruction with fictional data.
name: app-builder
description: >-
  Four ways to build a dashboard, scored by one browser suite that none of them sees. `claim` is what each says of its
  own work. A model-written reconstruction with fictional data.

models:
  default: ${DEFAULT_MODEL:-openrouter:openai/gpt-oss-120b}

vars:
  conventions: file://../tasks/app-builder/conventions.md
  starter: { clients.json: file://../tasks/app-builder/clients.json }

cases:
  - id: coach-dashboard
    requirement: >-
      Build a web dashboard on which a career coach keeps track of several clients. The coach finds and adds clients,
      sees each one's goal and next session, keeps notes on them, and reads notifications.

rubric: file://../rubrics/app-builder.yaml

x-builder: &builder
  system: |-
    You build web apps, and save your work with the file tools.

    {{vars.conventions}}
  tools: [files]
  max_turns: 30

x-checklist: &checklist file://../tasks/app-builder/checklist.schema.yaml

harnesses:
  A:
    description: One agent
    steps:
      build:
        <<: *builder
        files: "{{vars.starter}}"
        prompt: |-
          {{case.requirement}}

          End your last message with DONE if the app is complete, or else say what is missing.
    output: [build]
    files: "{{steps.build.files}}"
    metrics:
      claim: "steps.build.text.contains('DONE') ? 1 : 0"

  B:
    description: The same agent then grades itself, in the same conversation
    extends: A
    steps:
      grade:
        continue: steps.build
        prompt: Now grade your work. List each feature that was asked for, and say whether it works.
        schema: *checklist
    metrics:
      claim: "mean(steps.grade.json.checks.map(check, check.works ? 1 : 0))"

  C:
    description: A planner, a generator, and a separate reviewer who reads the code
    vs: B
    steps:
      plan:
        system: You turn a short requirement into a specification with numbered acceptance criteria. You write no code.
        prompt: |-
          {{case.requirement}}

          {{vars.conventions}}
      build:
        <<: *builder
        files: "{{vars.starter}}"
        prompt: |-
          Build this app.

          {{steps.plan.text}}
      review:
        system: You review code that somebody else wrote. For each acceptance criterion, say whether the code meets it.
        prompt: |-
          {{steps.plan.text}}

          {{#each steps.build.files}}
          <file path="{{@key}}">
          {{this}}
          </file>
          {{/each}}
        schema: *checklist
    output: [build]
    files: "{{steps.build.files}}"
    metrics:
      claim: "mean(steps.review.json.checks.map(check, check.works ? 1 : 0))"

  D:
    description: C, but the evaluator tests the app in a real browser, and the generator gets three rounds to fix it
    extends: C
    vs: C
    steps:
      review: null
      tests:
        system: file://../tasks/app-builder/tester.md
        tools: [files]
        files: "{{steps.build.files}}"
        max_turns: 30
        prompt: |-
          Read the app in your folder, then write tests for this specification.

          {{steps.plan.text}}
      mend:
        loop: { max: 4, until: steps.test.json.passed == steps.test.json.total }
        output: [test]
        steps:
          fix:
            <<: *builder
            if: round > 1
            files: ["{{steps.build.files}}", "{{previous.fix.files}}"]
            prompt: |-
              The app in your folder was built to this specification.

              {{steps.plan.text}}

              These tests failed in a browser. Find the causes and fix them.

              {{previous.test.json.reason}}
          test:
            run: [node, ../tasks/app-builder/runner/run-tests.mjs, tests.mjs]
            files: ["{{steps.tests.files}}", "{{steps.build.files}}", "{{steps.fix.files}}"]
            mounts: [node_modules]
            env: [CHROME_PATH]
            timeout: 12m
    files: ["{{steps.build.files}}", "{{steps.mend.steps.fix.files}}"]
    metrics:
      claim: steps.mend.steps.test.json.score
      fix_rounds: steps.mend.rounds - 1

expect:
  - claim: An agent that grades itself overrates its work
    that: results.B.metrics.claim > results.B.quality
  - claim: Testing in a browser gives a better app than reading the code
    that: results.D.quality > results.C.quality
  - claim: Separate agents take several times the tokens of one
    that: results.C.tokens > 2 * results.A.tokens
