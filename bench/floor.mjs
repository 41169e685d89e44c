// The floor: the same calls and the same check, with nothing stored. Plain JavaScript, so that no loader is timed.
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';

const [url, needle, concurrency] = process.argv.slice(2);
const questions = readFileSync('cases.csv', 'utf8').trim().split('\n').slice(1);
const options = {
  method: 'POST',
  agent: new Agent({ keepAlive: true }),
  headers: { 'content-type': 'application/json' },
};

const ask = (content) =>
  new Promise((resolve, reject) => {
    request(`${url}/chat/completions`, options, (response) => {
      const chunks = [];
      response.on('data', (chunk) => chunks.push(chunk));
      response.on('end', () => resolve(JSON.parse(Buffer.concat(chunks).toString()).choices[0].message.content));
    })
      .on('error', reject)
      .end(JSON.stringify({ model: 'writer', messages: [{ role: 'user', content }] }));
  });

let next = 0;
let passed = 0;
const work = async () => {
  while (next < questions.length) {
    if ((await ask(questions[next++].slice(1, -1))).includes(needle)) passed++;
  }
};
await Promise.all(Array.from({ length: Number(concurrency) }, work));
console.log(passed);
