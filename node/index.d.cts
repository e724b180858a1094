/// <reference types="@webgpu/types" />

/**
 * Returns what a browser has as `navigator.gpu`.
 * @param flags `adapter=NAME` picks the adapter whose name contains NAME, and `backend=vulkan` is
 *     the only back end. Other flags are ignored.
 */
export function create(flags?: Iterable<string>): GPU;

/** WebGPU's classes and namespaces, for `Object.assign(globalThis, globals)`. */
export const globals: Record<string, unknown>;

/** Why `gpu.requestAdapter()` last gave null, with what to install; otherwise the empty string. */
export function whyNoAdapter(gpu: GPU): string;

export type LogLevel = 'hint' | 'warning' | 'error';

/** Receives this thread's log. The default, which null restores, prints errors to stderr. */
export function setLogCallback(callback: ((level: LogLevel, message: string) => void) | null): void;

/** Rows of RGBA bytes, top first, with alpha not premultiplied: the shape of `ImageData`. */
export interface Image {
  width: number;
  height: number;
  data: Uint8ClampedArray | Uint8Array;
  colorSpace?: 'srgb' | 'display-p3';
}

export function decodePng(bytes: Uint8Array): Image;
export function encodePng(image: Image): Uint8Array;
export function loadPng(path: string | URL): Promise<Image>;
export function savePng(path: string | URL, image: Image): Promise<void>;

/** A canvas with no screen. Its picture lasts until it is resized or configured again. */
export class Canvas extends EventTarget {
  constructor(width?: number, height?: number);
  width: number;
  height: number;
  readonly clientWidth: number;
  readonly clientHeight: number;
  style: Record<string, string>;
  getContext(kind: 'webgpu'): GPUCanvasContext;
  getContext(kind: string): GPUCanvasContext | null;
  /** The picture, in sRGB, once the work submitted so far is done. */
  getImageData(): Promise<Image>;
  savePng(path: string | URL): Promise<void>;
}

declare global {
  interface GPUQueue {
    copyExternalImageToTexture(
      source: { source: Image | Canvas; origin?: GPUOrigin2D; flipY?: boolean },
      destination: GPUCopyExternalImageDestInfo,
      copySize: GPUExtent3D,
    ): undefined;
  }
}
