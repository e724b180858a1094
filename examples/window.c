// The triangle of bind_groups.c in a window. Space changes its colour, the up and down arrows
// change its size, and Escape ends the program. Each key only writes a buffer: the bind group
// stays.
#include "gpu.h"

#include <stdio.h>

#define GLFW_INCLUDE_NONE
#define GLFW_EXPOSE_NATIVE_X11
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>

static const char shader[] =
    "@group(0) @binding(0) var<uniform> color: vec4f;\n"
    "@group(0) @binding(1) var<uniform> scale: f32;\n"
    "\n"
    "@vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {\n"
    "    let corners = array(vec2f(0, 0.8), vec2f(-0.9, -0.8), vec2f(0.9, -0.8));\n"
    "    return vec4f(corners[index] * scale, 0, 1);\n"
    "}\n"
    "\n"
    "@fragment fn fragment() -> @location(0) vec4f {\n"
    "    return color;\n"
    "}\n";

enum { COLOR_COUNT = 4, LARGEST_SIZE = 10 };

static const float colors[COLOR_COUNT][4] = {
    {1, 0.4f, 0.4f, 1}, {1, 0.8f, 0.2f, 1}, {0.4f, 0.8f, 0.4f, 1}, {0.2f, 0.6f, 1, 1}};

typedef struct {
    Gpu gpu;
    WGPUSurface surface;
    WGPUSurfaceConfiguration configuration;
    WGPURenderPipeline pipeline;
    WGPUBuffer color_buffer, scale_buffer;
    WGPUBindGroup group;
    int color, size;
} Scene;

static void scene_write_uniforms(const Scene *scene) {
    float scale = (float)scene->size / LARGEST_SIZE;
    wgpuQueueWriteBuffer(scene->gpu.queue, scene->color_buffer, 0, colors[scene->color],
                         sizeof colors[0]);
    wgpuQueueWriteBuffer(scene->gpu.queue, scene->scale_buffer, 0, &scale, sizeof scale);
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers) {
    (void)scancode, (void)modifiers;
    Scene *scene = glfwGetWindowUserPointer(window);
    if (action == GLFW_RELEASE) return;
    if (key == GLFW_KEY_ESCAPE) glfwSetWindowShouldClose(window, GLFW_TRUE);
    if (key == GLFW_KEY_SPACE) scene->color = (scene->color + 1) % COLOR_COUNT;
    if (key == GLFW_KEY_UP && scene->size < LARGEST_SIZE) scene->size++;
    if (key == GLFW_KEY_DOWN && scene->size > 1) scene->size--;
    scene_write_uniforms(scene);
}

static void scene_open(Scene *scene, GLFWwindow *window) {
    *scene = (Scene){.gpu = gpu_open(), .size = LARGEST_SIZE / 2};
    const Gpu *gpu = &scene->gpu;
    WGPUSurfaceSourceXlibWindow source = {
        .chain.sType = WGPUSType_SurfaceSourceXlibWindow,
        .display = glfwGetX11Display(),
        .window = glfwGetX11Window(window),
    };
    scene->surface = wgpuInstanceCreateSurface(
        gpu->instance, &(WGPUSurfaceDescriptor){.nextInChain = &source.chain});
    WGPUSurfaceCapabilities capabilities = {0};
    wgpuSurfaceGetCapabilities(scene->surface, gpu->adapter, &capabilities);
    scene->configuration = (WGPUSurfaceConfiguration){
        .device = gpu->device,
        .format = capabilities.formats[0],
        .usage = WGPUTextureUsage_RenderAttachment,
    };
    wgpuSurfaceCapabilitiesFreeMembers(capabilities);

    scene->pipeline = gpu_create_pipeline_for(gpu, shader, NULL, scene->configuration.format);
    scene->color_buffer = gpu_create_buffer(gpu, WGPUBufferUsage_Uniform, NULL, 16);
    scene->scale_buffer = gpu_create_buffer(gpu, WGPUBufferUsage_Uniform, NULL, 4);
    WGPUBindGroupEntry entries[] = {
        {.binding = 0, .buffer = scene->color_buffer, .size = WGPU_WHOLE_SIZE},
        {.binding = 1, .buffer = scene->scale_buffer, .size = WGPU_WHOLE_SIZE},
    };
    WGPUBindGroupLayout layout = wgpuRenderPipelineGetBindGroupLayout(scene->pipeline, 0);
    scene->group = wgpuDeviceCreateBindGroup(
        gpu->device,
        &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = 2, .entries = entries});
    wgpuBindGroupLayoutRelease(layout);
    scene_write_uniforms(scene);
}

static void scene_draw(Scene *scene, uint32_t width, uint32_t height) {
    if (width != scene->configuration.width || height != scene->configuration.height) {
        scene->configuration.width = width;
        scene->configuration.height = height;
        wgpuSurfaceConfigure(scene->surface, &scene->configuration);
    }
    WGPUSurfaceTexture frame = {0};
    wgpuSurfaceGetCurrentTexture(scene->surface, &frame);
    if (!frame.texture) return;

    WGPUTextureView view = wgpuTextureCreateView(frame.texture, NULL);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(scene->gpu.device, NULL);
    WGPURenderPassEncoder pass = gpu_begin_pass(encoder, view, &(WGPUColor){0.08, 0.08, 0.12, 1});
    wgpuRenderPassEncoderSetPipeline(pass, scene->pipeline);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, scene->group, 0, NULL);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    gpu_end_pass(pass);
    gpu_submit(&scene->gpu, encoder);
    wgpuSurfacePresent(scene->surface);
    wgpuTextureViewRelease(view);
    wgpuTextureRelease(frame.texture);
}

static void scene_close(const Scene *scene) {
    wgpuBindGroupRelease(scene->group);
    wgpuBufferRelease(scene->scale_buffer);
    wgpuBufferRelease(scene->color_buffer);
    wgpuRenderPipelineRelease(scene->pipeline);
    wgpuSurfaceRelease(scene->surface);
    gpu_close(&scene->gpu);
}

int main(void) {
    GLFWwindow *window = NULL;
    if (glfwInit()) {
        glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
        window = glfwCreateWindow(640, 480, "Sheaf: space for colour, arrows for size", NULL, NULL);
    }
    if (!window) {
        const char *reason = "";
        glfwGetError(&reason);
        fprintf(stderr, "No window: %s\n", reason);
        return 1;
    }
    Scene scene;
    scene_open(&scene, window);
    glfwSetWindowUserPointer(window, &scene);
    glfwSetKeyCallback(window, on_key);

    // Nothing moves by itself, so a frame is drawn only after an event.
    for (; !glfwWindowShouldClose(window); glfwWaitEvents()) {
        int width, height;
        glfwGetFramebufferSize(window, &width, &height);
        if (width && height) scene_draw(&scene, (uint32_t)width, (uint32_t)height);
    }

    // The surface must go before its window.
    scene_close(&scene);
    glfwTerminate();
    return 0;
}
