// The command line, files in and out, and the check, compile and info commands.
import assert from 'node:assert/strict';
import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folder, kernel, load, refuses, run, sample, save, sheaf, succeed, tool } from './tool.js';

const DATA = '@group(0) @binding(0) var<storage, read_write> data: array<f32>;\n';
const good = save('good.wgsl', DATA + kernel('data[0] = 1;'));
const bad = save('bad.wgsl', `// 注释\n${kernel('let x = 未知;')}`);

test('help and version', () => {
  assert.match(sheaf(['--version']), /^sheaf \d+\.\d+\.\d+\n$/);
  for (const command of ['layout', 'check', 'compile', 'info']) {
    assert.match(sheaf(['--help']), new RegExp(`^  ${command} `, 'm'));
    assert.match(sheaf([command, '-h']), new RegExp(`^Usage: sheaf ${command} `));
    assert.equal(sheaf(['help', command]), sheaf([command, '--help']));
  }
});

test('a bad call exits with 2 and names the mistake', () => {
  for (const [args, message] of [
    [[], /^Usage/],
    [['layuot'], /'layuot' is not a command/],
    [['layout'], /needs a WGSL file/],
    [['layout', good, bad], /'bad.wgsl' is one too many/],
    [['layout', good, '--jsno'], /--jsno[^]*sheaf layout --help/],
    [['layout', good, '--entry'], /--entry/],
    [['layout', good, '--entry', 'mian'], /no entry point named 'mian'; it has main/],
    [['layout', good, '--c', '--json'], /one of --c and --json/],
    [['layout', good, '--embed'], /need --c/],
    [['layout', good, '--c', '--prefix', 'a-b'], /'a_b' can/],
    [['layout', 'absent.wgsl'], /cannot read absent.wgsl: No such file/],
    [['layout', '.'], /Is a directory/],
    [['check', good, '--json'], /check has no option --json/],
    [['compile', good], /needs -o/],
    [['compile', good, '-o', 'absent/x.spv'], /cannot write absent\/x.spv/],
    [['compile', good, '-o', `./${good}`], /would overwrite the shader/],
    [['info', good], /takes no file/],
  ])
    refuses(args, 2, message);
});

test('a bad shader exits with 1 and shows the place', () => {
  for (const args of [['check'], ['layout'], ['layout', '--c'], ['compile', '-o', '-']])
    refuses([...args, bad], 1, /^bad.wgsl:2:\d+: error: .*未知/);
  refuses(['check', '-'], 1, /^<stdin>:2:/, load(bad));
  const long = save(`${'long'.repeat(50)}.wgsl`, 'const a = 1;\nconst a = 2;');
  refuses(['check', long], 1, new RegExp(`^${long}:2:7: error: [^]*^${long}:1:7: note: `, 'm'));
  refuses(['check', '-'], 1, /larger than 64 MiB/, Buffer.alloc((64 << 20) + 1, ' '));
});

test('check goes on after a failure, and the worst status wins', () => {
  refuses(['check', bad, good], 1, /未知/);
  refuses(['check', 'absent.wgsl', bad, good], 2, /absent.wgsl[^]*未知/);
  assert.deepEqual(run(tool, ['check', '--', good]), { status: 0, stdout: '', stderr: '' });
});

test('hints and warnings do not fail the run', () => {
  const input = `diagnostic(off, no_such_rule);
@group(1) @binding(3) var<uniform> spare: f32;
@group(1) @binding(0) var<uniform> first: f32;
@group(4) @binding(1000) var far: sampler;
${kernel('_ = &first; _ = far;')}`;
  const { status, stderr } = run(tool, ['check', '-'], { input });
  assert.equal(status, 0);
  assert.match(stderr, /^<stdin>:1:\d+: warning: /);
  const hints = stderr.split('\n').filter((line) => line.includes(' hint: '));
  const expected = [
    /^<stdin>:3:36: hint: 'first' is in group 1, which skips group 0;/,
    /^<stdin>:2:36: hint: 'spare' is binding 3 of group 1, which skips bindings 1 to 2;/,
    /no entry point uses 'spare'.*`_ = &spare;`/,
    /skips groups 2 to 3/,
    /maxBindGroups/,
    /skips bindings 0 to 999/,
    /maxBindingsPerBindGroup/,
  ];
  assert.equal(hints.length, expected.length, stderr);
  hints.forEach((hint, i) => assert.match(hint, expected[i]));
  refuses(['check', sample('kinds.wgsl')], 0, /'nearest' samples 'shadow'.*non-filtering/);
  const many = Array.from({ length: 130 }, (_, i) => `@group(0) @binding(${i}) var s${i}: sampler;`);
  refuses(['check', '-'], 0, /'s99'.*\n<stdin>: and 30 more hints\n$/, many.join('\n'));
});

test('a file gives the same result however an editor saved it', () => {
  const source = `// 注释\n${DATA}@group(0) @binding(2) var<uniform> 颜色: f32;\n${kernel()}`;
  const crlf = source.replaceAll('\n', '\r\n');
  for (const args of [['check'], ['layout'], ['layout', '--json'], ['layout', '--c']]) {
    const clean = run(tool, [...args, '-'], { input: source });
    assert.equal(clean.status, 0);
    for (const input of [crlf, `\ufeff${crlf}`, source.replaceAll('\n', '\r'), source.trim()])
      assert.deepEqual(run(tool, [...args, '-'], { input }), clean);
  }
  const utf16 = Buffer.from(`\ufeff${source}`, 'utf16le');
  refuses(['check', '-'], 1, /UTF-16; save it as UTF-8/, utf16);
  refuses(['check', '-'], 1, /UTF-16; save it as UTF-8/, utf16.swap16());
  refuses(['check', '-'], 1, /UTF-8/, Buffer.from('// caf\xe9\n', 'latin1'));
});

test('colour appears only on a terminal, and NO_COLOR stops it', () => {
  const onTerminal = (command, NO_COLOR = '') => {
    const env = { ...process.env, TERM: 'xterm', NO_COLOR, SHELL: '/bin/sh', TOOL: tool };
    return run('script', ['-qc', `"$TOOL" ${command}`, '/dev/null'], { env }).stdout;
  };
  const ESCAPE = '\x1b[';
  assert.ok(onTerminal(`layout ${good}`).includes(ESCAPE));
  assert.ok(onTerminal(`check ${bad}`).includes(`${ESCAPE}1;31merror:`));
  assert.equal(onTerminal(`layout ${good}`, '1').replaceAll('\r', ''), sheaf(['layout', good]));
  onTerminal(`layout ${good} -o layout.txt`);
  assert.equal(load('layout.txt').toString(), sheaf(['layout', good]));
  assert.match(onTerminal(`compile ${good} -o -`), /SPIR-V is not text/);
});

test('a failure leaves the output as it was', () => {
  save('kept', 'old');
  const before = readdirSync(folder);
  for (const output of ['kept', 'new']) {
    refuses(['compile', bad, '-o', output], 1, /error/);
    refuses(['layout', bad, '--c', '-o', output], 1, /error/);
    const args = [tool, 'layout', sample('kinds.wgsl'), '--c', '-o', output];
    const { status, stderr } = run('sh', ['-c', 'ulimit -f 1; exec "$@"', 'sh', ...args]);
    assert.equal(status, 2);
    assert.match(stderr, /File too large/);
  }
  assert.equal(load('kept').toString(), 'old');
  assert.deepEqual(readdirSync(folder), before);
  const full = run('sh', ['-c', `"$0" layout ${good} >/dev/full`, tool]);
  assert.equal(full.status, 2);
  assert.match(full.stderr, /cannot write standard output: No space/);
});

test('replacing a file keeps its mode and the links to it', () => {
  chmodSync(join(folder, save('target', 'old')), 0o640);
  symlinkSync('target', join(folder, 'link'));
  sheaf(['layout', good, '-o', 'link']);
  assert.equal(load('target').toString(), sheaf(['layout', good]));
  assert.ok(lstatSync(join(folder, 'link')).isSymbolicLink());
  assert.equal(statSync(join(folder, 'target')).mode & 0o777, 0o640);
});

test('compile writes valid SPIR-V for the chosen entry point', () => {
  const kinds = sample('kinds.wgsl');
  refuses(['compile', kinds, '-o', 'x.spv'], 2, /give --entry one of vertex, fragment/);
  refuses(['compile', '-', '-o', 'x.spv'], 1, /has no entry point/, DATA);
  for (const [entry, model] of [
    ['vertex', /OpEntryPoint Vertex/],
    ['fragment', /OpEntryPoint Fragment/],
  ]) {
    const args = ['compile', kinds, '--entry', entry, '-D', 'gain=2', '-o'];
    sheaf([...args, 'x.spv']);
    succeed('spirv-val', ['--target-env', 'vulkan1.3', 'x.spv']);
    assert.match(succeed('spirv-dis', ['x.spv']), model);
    assert.deepEqual(succeed(tool, [...args, '-'], { encoding: 'buffer' }), load('x.spv'));
  }
});

test('compile applies overrides', () => {
  const source = `override 宽: u32; @id(3) override height = 2u; override deep = false;
override gain = 1.0;
@compute @workgroup_size(宽, height, select(1u, 4u, deep)) fn main() {}`;
  const file = save('overrides.wgsl', source);
  const args = (settings) => ['compile', file, '-o', 'x.spv', ...settings.map((s) => `-D${s}`)];
  const size = (...settings) => {
    sheaf(args(settings));
    return /LocalSize (.*)/.exec(succeed('spirv-dis', ['x.spv']))[1];
  };
  assert.equal(size('宽=8'), '8 2 1');
  assert.equal(size('宽=8u', 'height=3', 'deep=true', 'gain=0.5f'), '8 3 4');
  assert.equal(size('宽=1', '宽=0x10', '3=5'), '16 5 1');
  for (const [settings, message] of [
    [[], /needs a value for 宽; add --override 宽=VALUE/],
    [['宽'], /takes NAME=VALUE/],
    [['width=1'], /no override 'width'; it has 宽, height, deep, gain/],
    [['宽=1.5'], /whole number/],
    [['宽=-1'], /whole number/],
    [['宽='], /whole number/],
    [['deep=2'], /true or false/],
    [['gain=1,5'], /a number such as 0.5/],
    [['gain=nan'], /a number such as 0.5/],
  ])
    refuses(args(settings), 2, message);
  refuses(args(['宽=0']), 1, /^overrides.wgsl:3:\d+: error: [^]*cannot compile 'main'/);
});

test('info lists the adapters, or says why there is none', () => {
  const { adapters, wgslLanguageFeatures } = JSON.parse(sheaf(['info', '--json']));
  const [{ device, features, limits }] = adapters;
  assert.ok(features.includes('core-features-and-limits'));
  assert.ok(wgslLanguageFeatures.includes('pointer_composite_access'));
  assert.ok(limits.maxBindGroups >= 4 && limits.maxBufferSize >= 1 << 28);
  const text = sheaf(['info']);
  assert.ok(text.startsWith(`adapter 0: ${device}\n`));
  for (const [name, value] of Object.entries(limits))
    assert.match(text, new RegExp(`^  ${name} +${value}$`, 'm'));

  const env = { ...process.env, VK_DRIVER_FILES: 'none.json', VK_ICD_FILENAMES: 'none.json' };
  const { status, stdout } = run(tool, ['info'], { env });
  assert.equal(status, 1);
  assert.match(stdout, /^no adapter\n .*Vulkan/m);
  succeed(tool, ['compile', good, '-o', 'x.spv'], { env });
});
