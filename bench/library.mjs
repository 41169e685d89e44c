// The same run through the library. Plain JavaScript, so that no loader is timed.
import { load, run } from 'harnessbench';

const summary = await run(await load('spec.yaml'), { concurrency: Number(process.argv[2]) });
console.log(JSON.stringify(summary));
