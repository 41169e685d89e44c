description: The share of ten browser tests that the delivered app passes. No harness sees them.
criteria:
  browser:
    type: run
    value: [node, ../tasks/app-builder/runner/run-tests.mjs, ../tasks/app-builder/hidden/suite.mjs]
    files: { clients.json: file://../tasks/app-builder/clients.json }
    mounts: [node_modules]
    env: [CHROME_PATH]
    timeout: 10m
