// three.js, unmodified, draws a lit knot and its shadow into a PNG file.
//
//   npm install three sheaf-webgpu
//   node three.js [FILE.png]
import 'sheaf-webgpu/animation';
import 'sheaf-webgpu/global';
import { Canvas } from 'sheaf-webgpu';
import * as THREE from 'three/webgpu';

const canvas = new Canvas(512, 384);
const renderer = new THREE.WebGPURenderer({ canvas, antialias: true });
renderer.shadowMap.enabled = true;
await renderer.init();

const knot = new THREE.Mesh(
  new THREE.TorusKnotGeometry(0.8, 0.28, 128, 24),
  new THREE.MeshStandardMaterial({ color: 0xe0a030, roughness: 0.35 }),
);
knot.castShadow = true;

const floor = new THREE.Mesh(
  new THREE.BoxGeometry(6, 0.1, 6).translate(0, -1.6, 0),
  new THREE.MeshStandardMaterial({ color: 0xcccccc }),
);
floor.receiveShadow = true;

const sun = new THREE.DirectionalLight(0xffffff, 2.5);
sun.position.set(2, 5, 3);
sun.castShadow = true;

const scene = new THREE.Scene().add(knot, floor, sun, new THREE.AmbientLight(0xffffff, 0.5));
scene.background = new THREE.Color(0x203050);

const camera = new THREE.PerspectiveCamera(45, canvas.width / canvas.height);
camera.position.set(0, 1.5, 5.5);
camera.lookAt(0, -0.2, 0);

renderer.render(scene, camera);
await canvas.savePng(process.argv[2] ?? 'three.png');
renderer.dispose(); // stops its animation loop, so that the process ends
