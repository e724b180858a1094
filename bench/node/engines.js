// Runs a folder of jobs on other people's engines as workloads. docs/benchmarks.md has the protocol.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseOptions } from '../../tools/commands.js';

// An engine's JavaScript takes far longer to warm up than a workload's does.
const PATIENCE = 8;

const { values: options, positionals } = parseOptions(
  'Usage: node bench/node/engines.js --provider FILE --folder DIR [--seconds S] [--list] NAME...',
  {
    provider: { type: 'string' },
    folder: { type: 'string', default: '.' },
    seconds: { type: 'string', default: '0.15' },
    list: { type: 'boolean' },
  },
);

for (const file of options.list ? readdirSync(options.folder) : []) {
  if (file.endsWith('.mjs'))
    console.log(JSON.stringify({ workload: basename(file, '.mjs'), size: 1, suite: 'engines' }));
}
for (const [workload] of positionals.map((request) => request.split('/'))) {
  const seconds = String(PATIENCE * Number(options.seconds));
  const output = execFileSync(process.execPath, [join(options.folder, `${workload}.mjs`)], {
    encoding: 'utf8',
    env: { ...process.env, WEBGPU_PROVIDER: options.provider, FRAME_SECONDS: seconds },
  });
  const { total, caller } = JSON.parse(/^\{.*\}$/m.exec(output)?.[0] ?? output);
  console.log(
    JSON.stringify({ workload, size: 1, unit: 'ns', total: total * 1e6, caller: caller * 1e6 }),
  );
}
