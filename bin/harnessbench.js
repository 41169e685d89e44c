#!/usr/bin/env node
const { readFileSync } = require('node:fs');

require('./load-cli.cjs')(readFileSync(`${__dirname}/../dist/cli.cache`));
