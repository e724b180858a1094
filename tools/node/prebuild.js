// Builds the addon that the npm package ships. npm runs this before it packs the package, and
// when it installs it from a git URL. SHEAF_NODE_ADDON names one that is built already.
import { mkdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { root, run } from '../commands.js';

const BUILD = 'build-package';
const folder = join(root, `node/prebuilt/${process.platform}-${process.arch}`);
const unwanted = ['TOOL', 'EXAMPLES', 'BENCHMARKS', 'TESTS'].map(
  (part) => `-DSHEAF_BUILD_${part}=OFF`,
);

mkdirSync(folder, { recursive: true });
const given = process.env.SHEAF_NODE_ADDON;
const build = () =>
  run(['cmake', '--log-level=WARNING', '-B', BUILD, ...unwanted]) &&
  run(['cmake', '--build', BUILD, '--target', 'sheaf_node', '-j', `${availableParallelism()}`]);
const isBuilt =
  (given || build()) &&
  run(['strip', '-o', join(folder, 'sheaf.node'), given ?? join(BUILD, 'sheaf.node')]);
if (!isBuilt) {
  console.error(
    'Building sheaf-webgpu needs these packages, given by their Debian names:\n' +
      '  build-essential cmake libvulkan-dev spirv-headers libxxhash-dev\n' +
      'A tarball made by `npm pack` needs none of them.',
  );
  process.exit(1);
}
