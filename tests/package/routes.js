// Each way to get the library, tried outside the checkout by drawing the triangle.
// Usage: node routes.js BUILD_FOLDER
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { test } from 'node:test';
import { api } from '../../tools/api/api.js';
import { root } from '../../tools/commands.js';

const build = resolve(process.argv[2]);
const home = mkdtempSync(join(tmpdir(), 'sheaf-package-'));
process.on('exit', () => rmSync(home, { recursive: true }));

function run(program, ...args) {
  try {
    return execFileSync(program, args, { cwd: home, encoding: 'utf8', stdio: 'pipe' });
  } catch (error) {
    assert.fail(`${error.message}\n${error.stdout}`);
  }
}

const filesIn = (folder) =>
  readdirSync(join(home, folder), { recursive: true }).map((file) => join(home, folder, file));
const find = (folder, ending) => filesIn(folder).find((file) => file.endsWith(ending));

function draw(program) {
  run(program, 'triangle.png');
  const picture = readFileSync(join(home, 'triangle.png'));
  rmSync(join(home, 'triangle.png'));
  return picture;
}

// tests/examples checks this picture's pixels.
const expected = draw(join(build, 'examples/bind_groups'));
const assertDraws = (program) => assert.ok(draw(join(home, program)).equals(expected), program);

cpSync(join(root, 'tests/package/consumer'), join(home, 'consumer'), { recursive: true });
for (const file of ['bind_groups.c', 'gpu.c', 'gpu.h', 'picture.c', 'picture.h'])
  cpSync(join(root, 'examples', file), join(home, 'consumer', file));

function assertCMakeDraws(folder, setting) {
  run('cmake', '-G', 'Ninja', '-S', 'consumer', '-B', folder, setting);
  run('cmake', '--build', folder);
  assertDraws(`${folder}/webgpu`);
  assertDraws(`${folder}/webgpu_static`);
}

run('cmake', '--install', build, '--prefix', join(home, 'installed'));
renameSync(join(home, 'installed'), join(home, 'moved'));
const libraries = dirname(find('moved', 'libsheaf.a'));

test('find_package, after the installation has moved', () => {
  assertCMakeDraws('found', `-DCMAKE_PREFIX_PATH=${home}/moved`);
});

const hasTool = existsSync(join(build, 'sheaf'));
test('the installed tool writes a header for a CMake project', { skip: !hasTool }, () => {
  const project = join(home, 'lights');
  cpSync(join(root, 'examples'), project, { recursive: true });
  writeFileSync(
    join(project, 'CMakeLists.txt'),
    `cmake_minimum_required(VERSION 3.22)
project(Lights LANGUAGES C)
find_package(Sheaf REQUIRED)
add_executable(lights generated_header/main.c gpu.c picture.c)
target_include_directories(lights PRIVATE .)
target_link_libraries(lights PRIVATE Sheaf::webgpu png)
sheaf_add_shader_header(lights generated_header/lights.wgsl EMBED)`,
  );
  run('cmake', '-G', 'Ninja', '-S', project, '-B', 'lit', `-DCMAKE_PREFIX_PATH=${home}/moved`);
  run('cmake', '--build', 'lit');
  assert.match(run(join(home, 'lit/lights')), /^Drew /);
});

test('pkg-config, after the installation has moved', () => {
  process.env.PKG_CONFIG_PATH = join(libraries, 'pkgconfig');
  const flags = (...args) =>
    run('pkg-config', '--cflags', '--libs', ...args)
      .trim()
      .split(/\s+/);
  const sources = filesIn('consumer').filter((file) => file.endsWith('.c'));
  run('cc', '-o', 'shared', ...sources, ...flags('sheaf', 'libpng'), `-Wl,-rpath,${libraries}`);
  assertDraws('shared');
  const archive = flags('--static', 'sheaf').map((flag) =>
    flag.replace('-lsheaf', '-l:libsheaf.a'),
  );
  run('cc', '-o', 'static', ...sources, ...archive, ...flags('libpng'));
  assertDraws('static');
});

test('both libraries export the public API and nothing else', () => {
  const headers = filesIn('moved/include/sheaf').map((file) => readFileSync(file, 'utf8'));
  const additions = [...headers.join('').matchAll(/^WGPU_EXPORT [^(]*?(\w+)\(/gm)];
  const names = [
    ...api.functions.map(({ name }) => `wgpu${name}`),
    ...additions.map(([, name]) => name),
  ];
  for (const [option, library] of [
    ['-D', 'libsheaf.so'],
    ['-g', 'libsheaf.a'],
  ]) {
    const symbols = run('nm', option, '--defined-only', join(libraries, library));
    const exported = [...symbols.matchAll(/^\w+ \w (\S+)/gm)].map(([, name]) => name);
    assert.deepEqual(exported.sort(), names.sort(), library);
  }
});

test('the shared library is versioned and needs only the C library', () => {
  const dynamic = run('readelf', '-d', join(libraries, 'libsheaf.so'));
  assert.match(dynamic, /SONAME.*\[libsheaf\.so\.0\]/);
  for (const [, needed] of dynamic.matchAll(/NEEDED.*\[(.*)\]/g))
    assert.match(needed, /^(lib(c|m|dl|pthread)\.so|ld-linux)/);
});

test('FetchContent builds the library alone', () => {
  for (const part of ['CMakeLists.txt', 'cmake', 'include', 'src'])
    cpSync(join(root, part), join(home, 'repository', part), { recursive: true });
  const git = (...args) => run('git', '-C', 'repository', ...args);
  git('init', '--initial-branch=main');
  git('add', '.');
  git('-c', 'user.name=test', '-c', 'user.email=', 'commit', '--no-gpg-sign', '-m', 'Copy');
  // The copy has no tool, addon, examples or tests, so asking for one would fail.
  assertCMakeDraws('fetched', `-DSHEAF_URL=file://${home}/repository`);
});

const pack = (generator) =>
  run(
    'cpack',
    '--config',
    join(build, 'CPackConfig.cmake'),
    '-G',
    generator,
    '-B',
    join(home, generator),
  );

test('the tarball', () => {
  pack('TGZ');
  const archive = readdirSync(join(home, 'TGZ')).find((file) => file.endsWith('.tar.gz'));
  run('tar', '-xf', join('TGZ', archive));
  assertCMakeDraws('from-tarball', `-DCMAKE_PREFIX_PATH=${home}/${archive.replace('.tar.gz', '')}`);
});

test('the Debian package', { skip: !existsSync('/usr/bin/dpkg-shlibdeps') }, () => {
  pack('DEB');
  const archive = find('DEB', '.deb');
  assert.match(run('dpkg-deb', '--field', archive, 'Depends'), /libvulkan1.*libc6/);
  run('dpkg-deb', '--extract', archive, 'deb');
  assertCMakeDraws('from-deb', `-DCMAKE_PREFIX_PATH=${home}/deb/usr`);
});
