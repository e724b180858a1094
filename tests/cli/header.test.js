// Generated headers compile, whatever the names. header.c runs them on a device.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../tools/commands.js';
import { folder, kernel, refuses, run, sample, save, sheaf, succeed, tool } from './tool.js';

const include = `-I${join(root, 'include')}`;
const STRICT = '-Wall -Wextra -pedantic -Wconversion -Wshadow -Werror'.split(' ');
const C_HEADERS =
  `assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign
   stdarg stdbool stddef stdint stdio stdlib stdnoreturn string time wchar`
    .split(/\s+/)
    .map((name) => `#include <${name}.h>\n`)
    .join('');

/** Each header is included twice. `body` is a function's. */
function compiles(headers, body = '', start = '') {
  const includes = headers.map((header, i) => `#include "${save(`${i}.h`, header)}"\n`).join('');
  save('use.c', `${start}${includes}${includes}void use(void) { ${body} }\n`);
  for (const standard of ['c11', 'gnu17', 'c++11', 'gnu++20']) {
    const language = standard.includes('++') ? 'c++' : 'c';
    const args = ['-x', language, `-std=${standard}`, ...STRICT, include, '-fsyntax-only'];
    succeed(process.env.CC ?? 'cc', [...args, 'use.c']);
  }
}

const headerOf = (source, ...args) => sheaf(['layout', '-', '--c', ...args], source);
const holding = (names) =>
  `struct S { ${names.map((name) => `${name}: f32`).join(', ')} }
@group(0) @binding(0) var<uniform> s: S;\n`;
const isAt = (name, index) => `static_assert(offsetof(shader_S, ${name}) == 4 * ${index}, "");`;

test('every type and binding compiles, and headers share a file', () => {
  const files = ['members.wgsl', 'halves.wgsl', 'kinds.wgsl'];
  const headers = files.map((file) => sheaf(['layout', sample(file), '--c', '--embed']));
  const odd = `enable f16;
struct Only { @align(64) items: array<mat2x3h> }
struct Huge { @size(1000000000) a: u32, b: array<vec3f, 10000000> }
@group(0) @binding(0) var<storage> only: Only;
@group(0) @binding(1) var<storage> huge: Huge;
var<immediate> tint: vec3h;
${kernel('_ = tint;')}`;
  compiles(
    [...headers, headerOf('', '--embed', '--prefix', 'empty'), headerOf(odd)],
    `static_assert(sizeof(shader_Only_element) == 16, "");
     static_assert(sizeof(shader_main_immediates) == 6, "");`,
  );
});

test('a name changes only when it must, and never takes the place of another', () => {
  const names = {
    int: 'int_2',
    int_: 'int_',
    double: 'double_',
    and: 'and_',
    errno: 'errno_',
    uint32_t: 'uint32_t_',
    delta_t: 'delta_t',
    MVP: 'MVP',
    TIME: 'TIME_',
    _Bool: 'wgsl_Bool',
    WGPUBuffer: 'wgsl_WGPUBuffer',
    shader_S: 'shader_S_2',
    颜色: '颜色',
    größe: 'größe',
    'e\u0301': 'eu0301_2',
    eu0301: 'eu0301',
    '\u{1d465}': 'u1D465',
    '\u05d0': 'u05D0',
  };
  compiles([headerOf(holding(Object.keys(names)))], Object.values(names).map(isAt).join('\n'));
});

test("the header's own names win over the shader's", () => {
  const source = `
struct group0 { padding_4: f32, padding_4_2: vec4f }
struct create_pipeline_layout { shader_group0_2: group0, b: group0 }
struct data_size { a: f32 }
@group(0) @binding(0) var<uniform> sheaf_buffer_binding: create_pipeline_layout;
@group(0) @binding(1) var<storage> data: array<data_size>;
@group(0) @binding(2) var WGPUSampler: sampler;
@group(0) @binding(3) var float: sampler;
@group(0) @binding(4) var entries: sampler;`;
  compiles(
    [headerOf(source), headerOf(holding(['a']).replaceAll('S', 't'), '--prefix', 'size')],
    `shader_group0 group; group.float_ = NULL; shader_group0_create(NULL, NULL, &group);
     shader_create_pipeline_layout(NULL);`,
  );
});

test("no member is spoilt by the C library's macros", () => {
  const listing = succeed('cc', ['-D_GNU_SOURCE', include, '-dM', '-E', '-'], {
    input: `${C_HEADERS}#include <webgpu/webgpu.h>\n`,
  });
  const macros = [...listing.matchAll(/^#define (?!__)(\w+)/gm)].map(([, name]) => name);
  const reservedByWgsl = 'NULL alignas alignof false static_assert true'.split(' ');
  const names = macros.filter((name) => !reservedByWgsl.includes(name));
  assert.ok(names.length > 500);
  compiles([headerOf(holding(names))], '', C_HEADERS);
});

test('any file name gives a prefix, and the source is embedded as it is', () => {
  const source = `// "quoted" ??/ \\ \t%s \u202e 颜色 😀1\r\n// ${'long '.repeat(2000)}\n// end\\`;
  for (const [file, prefix] of [
    ['2d-blur.frag.wgsl', 'wgsl_2d_blur_frag'],
    ['模糊 (1).wgsl', '模糊__1_'],
    ['a"\n#error ??\\', 'a___error____'],
    ['.wgsl', 'shader'],
  ]) {
    const header = sheaf(['layout', save(file, source), '--c', '--embed']);
    save('embedded.h', header);
    const main = `int main(void) { return fputs(${prefix}_source, stdout) < 0; }`;
    save('print.c', `#include "embedded.h"\n#include <stdio.h>\n${main}\n`);
    succeed('cc', ['-std=c11', ...STRICT, include, 'print.c', '-o', 'print']);
    assert.equal(succeed('./print', []), source);
  }
});

test('entry points may share a binding number', () => {
  const source = (access) => `
@group(0) @binding(0) var idle: sampler;
@group(0) @binding(0) var<storage> small: f32;
@group(0) @binding(0) var<storage, ${access}> large: vec4f;
${kernel('_ = small;', 'a')}
@fragment fn b() { _ = large; }`;
  const merged = headerOf(source('read'));
  assert.match(merged, /entry_count = 1 /);
  assert.match(merged, /visibility = WGPUShaderStage_Fragment \| WGPUShaderStage_Compute;/);
  assert.match(merged, /minBindingSize = 0;/);

  const clashing = source('read_write');
  refuses(['layout', '-', '--c'], 2, /'small' .* for a but 'large' .* for b.*--entry/, clashing);
  const [a, b] = ['a', 'b'].map((name) => headerOf(clashing, '-e', name, '--prefix', name));
  assert.doesNotMatch(a, /large|idle/);
  assert.match(b, /minBindingSize = 16;/);
  compiles([merged, a, b]);
});

test('an absurd group number is refused', () => {
  const source = '@group(2000000000) @binding(0) var s: sampler;';
  refuses(['layout', '-', '--c'], 1, /no device has a group 2000000000/, source);
});

test('CMake writes the header again when the shader changes', () => {
  mkdirSync(join(folder, 'my project'));
  save('my project/main.c', '#include "场景.wgsl.h"\nint main(void) { return sizeof(场景_S); }\n');
  save(
    'my project/CMakeLists.txt',
    `cmake_minimum_required(VERSION 3.22)
project(User C)
add_executable(Sheaf::sheaf IMPORTED)
set_target_properties(Sheaf::sheaf PROPERTIES IMPORTED_LOCATION "${tool}")
include("${join(root, 'cmake/ShaderHeader.cmake')}")
add_executable(user main.c)
target_include_directories(user PRIVATE "${join(root, 'include')}")
sheaf_add_shader_header(user 场景.wgsl)
sheaf_add_shader_header(user 场景.wgsl PREFIX off ENTRIES main EMBED)`,
  );
  const sizeWith = (names) => {
    save('my project/场景.wgsl', holding(names) + kernel());
    succeed('cmake', ['--build', 'built']);
    return run('built/user', []).status;
  };
  succeed('cmake', ['-G', 'Ninja', '-S', 'my project', '-B', 'built']);
  assert.equal(sizeWith(['a']), 4);
  assert.equal(sizeWith(['a', 'b', 'c']), 12);
  const other = readFileSync(join(folder, 'built/user_shaders/off.wgsl.h'), 'utf8');
  assert.match(other, /off_source/);
  assert.doesNotMatch(other, /off_group0/);
});
