// Xlib and XCB surfaces, and the window example, judged by the pixels that an Xvfb shows.
#include "support.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <X11/keysym.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xcb/xcb.h>

enum { SIZE = 64, ORANGE = 0xFF8000, BLUE = 0x0040FF, PATIENCE = 6000, PAUSE_MICROSECONDS = 10000 };

static Display *display;

static void server_start(void) {
    if (display) return;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    char descriptor[16], name[16] = ":";
    (void)snprintf(descriptor, sizeof descriptor, "%d", ends[1]);
    process_start((char *[]){"Xvfb", "-displayfd", descriptor, "-nolisten", "tcp", "-screen", "0",
                             "800x600x24", NULL},
                  true);
    close(ends[1]);
    assert_non_null(fgets(name + 1, sizeof name - 1, fdopen(ends[0], "r")));
    name[strcspn(name, "\n")] = '\0';
    setenv("DISPLAY", name, true);
    XInitThreads();
    display = XOpenDisplay(NULL);
    assert_non_null(display);
}

static Window window_open(void) {
    server_start();
    Window window =
        XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, SIZE, SIZE, 0, 0, 0xFFFFFF);
    XMapWindow(display, window);
    XSync(display, False);
    return window;
}

static WGPUSurface surface_for(Window window) {
    WGPUSurfaceSourceXlibWindow source = {
        {.sType = WGPUSType_SurfaceSourceXlibWindow}, display, window};
    return surface_create(&source.chain);
}

// A frame reaches the screen some time after its present.
static void expect_pixel(int x, int y, uint32_t color) {
    uint32_t shown = 0;
    for (int i = 0; i < PATIENCE; i++) {
        XImage *image =
            XGetImage(display, DefaultRootWindow(display), x, y, 1, 1, AllPlanes, ZPixmap);
        shown = XGetPixel(image, 0, 0) & 0xFFFFFF;
        XDestroyImage(image);
        if (shown == color) return;
        usleep(PAUSE_MICROSECONDS);
    }
    fail_msg("The pixel at %d, %d is %06x, not %06x.", x, y, shown, color);
}

static void window_close(WGPUSurface surface, Window window) {
    wgpuSurfaceRelease(surface);
    XDestroyWindow(display, window);
    XSync(display, False);
}

TEST(xlib_shows_frames) {
    Window window = window_open();
    WGPUSurface surface = surface_for(window);
    show_in_every_mode(surface, SIZE, SIZE);
    WGPUSurfaceConfiguration configuration = configuration_for(SIZE, SIZE);
    wgpuSurfaceConfigure(surface, &configuration);
    frame_show(surface, &configuration, ORANGE);
    expect_pixel(SIZE - 1, SIZE - 1, ORANGE);
    window_close(surface, window);
}

TEST(xcb_shows_frames) {
    Window window = window_open();
    xcb_connection_t *connection = xcb_connect(NULL, NULL);
    WGPUSurfaceSourceXCBWindow source = {
        {.sType = WGPUSType_SurfaceSourceXCBWindow}, connection, (uint32_t)window};
    WGPUSurface surface = surface_create(&source.chain);
    WGPUSurfaceConfiguration configuration = configuration_for(SIZE, SIZE);
    wgpuSurfaceConfigure(surface, &configuration);
    frame_show(surface, &configuration, BLUE);
    expect_pixel(0, 0, BLUE);
    window_close(surface, window);
    xcb_disconnect(connection);
}

TEST(srgb_view_encodes) {
    Window window = window_open();
    WGPUSurface surface = surface_for(window);
    WGPUSurfaceConfiguration configuration = configuration_for(SIZE, SIZE);
    configuration.viewFormatCount = 1;
    configuration.viewFormats = &(WGPUTextureFormat){WGPUTextureFormat_BGRA8UnormSrgb};
    wgpuSurfaceConfigure(surface, &configuration);
    assert_int_equal(frame_show(surface, &configuration, 0xFF3700),
                     WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal);
    expect_pixel(1, 1, 0xFF8000);
    window_close(surface, window);
}

TEST(other_sizes_are_shown_in_the_corner) {
    Window window = window_open();
    WGPUSurface surface = surface_for(window);
    WGPUSurfaceConfiguration configuration = configuration_for(SIZE / 2, SIZE * 2);
    wgpuSurfaceConfigure(surface, &configuration);
    assert_int_equal(frame_show(surface, &configuration, ORANGE),
                     WGPUSurfaceGetCurrentTextureStatus_SuccessSuboptimal);
    expect_pixel(SIZE / 2 - 1, SIZE - 1, ORANGE);
    expect_pixel(SIZE / 2, 0, 0);
    window_close(surface, window);
}

TEST(window_is_resized) {
    Window window = window_open();
    WGPUSurface surface = surface_for(window);
    WGPUSurfaceConfiguration configuration = configuration_for(SIZE, SIZE);
    wgpuSurfaceConfigure(surface, &configuration);
    frame_show(surface, &configuration, ORANGE);
    XResizeWindow(display, window, 3 * SIZE, 2 * SIZE);
    XSync(display, False);
    for (int i = 0; i < 6; i++)
        assert_in_range(frame_show(surface, &configuration, ORANGE),
                        WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal,
                        WGPUSurfaceGetCurrentTextureStatus_SuccessSuboptimal);

    configuration = configuration_for(3 * SIZE, 2 * SIZE);
    wgpuSurfaceConfigure(surface, &configuration);
    assert_int_equal(frame_show(surface, &configuration, BLUE),
                     WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal);
    expect_pixel(3 * SIZE - 1, 2 * SIZE - 1, BLUE);
    window_close(surface, window);
}

static WGPUTexture frame_begin(WGPUSurface surface) {
    WGPUSurfaceTexture frame = WGPU_SURFACE_TEXTURE_INIT;
    wgpuSurfaceGetCurrentTexture(surface, &frame);
    assert_int_equal(frame.status, WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal);
    return keep(frame.texture);
}

static void draw_to(WGPUTexture texture) {
    WGPUCommandEncoder encoder = make_encoder();
    wgpuRenderPassEncoderEnd(begin_render_pass(encoder, texture));
    submit(encoder);
}

TEST(frames_start_as_zero_and_end_destroyed) {
    Window window = window_open();
    WGPUSurface surface = surface_for(window);
    WGPUSurfaceConfiguration configuration = configuration_for(SIZE, SIZE);
    configuration.usage |= WGPUTextureUsage_CopySrc;
    wgpuSurfaceConfigure(surface, &configuration);
    for (int i = 0; i < 6; i++) frame_show(surface, &configuration, ORANGE);
    WGPUTexture texture = frame_begin(surface);
    assert_int_equal(read_texture(texture)[0], 0);
    wgpuSurfacePresent(surface);
    expect_pixel(0, 0, 0);
    draw_to(texture);
    expect_error("destroyed");

    wgpuTextureDestroy(frame_begin(surface));
    assert_int_equal(wgpuSurfacePresent(surface), WGPUStatus_Success);

    texture = frame_begin(surface);
    draw_to(texture);
    wgpuSurfaceConfigure(surface, &configuration);
    draw_to(texture);
    expect_error("destroyed");
    frame_begin(surface);
    window_close(surface, window);
}

TEST(mistakes_are_explained) {
    Window window = window_open();
    WGPUSurface surface = surface_for(window);
    WGPUSurfaceConfiguration good = configuration_for(SIZE, SIZE), bad = good;
    assert_int_equal(frame_show(surface, &good, 0), WGPUSurfaceGetCurrentTextureStatus_Error);
    expect_log("Surface \"window\" is not configured");
    wgpuSurfaceConfigure(surface, &good);
    assert_int_equal(wgpuSurfacePresent(surface), WGPUStatus_Error);
    expect_log("Call getCurrentTexture first");
    frame_begin(surface);
    assert_int_equal(frame_show(surface, &good, 0), WGPUSurfaceGetCurrentTextureStatus_Error);
    expect_log("Call present first");

    bad.format = WGPUTextureFormat_R8Uint;
    wgpuSurfaceConfigure(surface, &bad);
    expect_error("Surface \"window\"", "format r8uint", "getCapabilities");
    assert_int_equal(frame_show(surface, &good, 0), WGPUSurfaceGetCurrentTextureStatus_Error);
    expect_log("is not configured");
    bad = configuration_for(0, SIZE);
    wgpuSurfaceConfigure(surface, &bad);
    expect_error("width is 0");
    bad.device = NULL;
    wgpuSurfaceConfigure(surface, &bad);
    expect_log("no device");
    window_close(surface, window);
}

TEST(device_is_lost) {
    Window window = window_open();
    WGPUSurface surface = surface_for(window);
    WGPUSurfaceConfiguration configuration = configuration_for(SIZE, SIZE);
    wgpuSurfaceConfigure(surface, &configuration);
    draw_to(frame_begin(surface));
    wgpuDeviceDestroy(device);
    assert_int_equal(wgpuSurfacePresent(surface), WGPUStatus_Success);
    assert_int_equal(frame_show(surface, &configuration, BLUE),
                     WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal);
    window_close(surface, window);
}

TEST(window_is_lost) {
    Window window = window_open();
    WGPUSurface surface = surface_for(window);
    WGPUSurfaceConfiguration configuration = configuration_for(SIZE, SIZE);
    wgpuSurfaceConfigure(surface, &configuration);
    XDestroyWindow(display, window);
    XSync(display, False);
    assert_int_equal(frame_show(surface, &configuration, 0),
                     WGPUSurfaceGetCurrentTextureStatus_Lost);
    expect_log("Surface \"window\" is lost");
    wgpuSurfaceRelease(surface);
}

static void key_press(Window window, KeySym key) {
    static Time time;
    XEvent event = {
        .xkey = {.window = window, .keycode = XKeysymToKeycode(display, key), .same_screen = True}};
    for (event.type = KeyPress; event.type <= KeyRelease; event.type++) {
        event.xkey.time = time += 1000; // far enough apart not to count as repeats
        XSendEvent(display, window, False, 0, &event);
    }
    XFlush(display);
}

TEST(example_answers_keys) {
    char *example = getenv("WINDOW_EXAMPLE");
    if (!example) skip();
    Window window = window_open();
    window_close(surface_for(window), window);
    pid_t process = process_start((char *[]){example, NULL}, false);
    expect_pixel(320, 240, 0xFF6666);
    int x, y;
    XTranslateCoordinates(display, DefaultRootWindow(display), DefaultRootWindow(display), 320, 240,
                          &x, &y, &window);
    key_press(window, XK_space);
    expect_pixel(320, 240, 0xFFCC33);
    expect_pixel(320, 350, 0x14141F);
    key_press(window, XK_Up);
    expect_pixel(320, 350, 0xFFCC33);
    XResizeWindow(display, window, 800, 600);
    expect_pixel(799, 599, 0x14141F);
    key_press(window, XK_Escape);
    int status;
    waitpid(process, &status, 0);
    assert_int_equal(status, 0);
}

RUN_TESTS(CASE(xlib_shows_frames), CASE(xcb_shows_frames), CASE(srgb_view_encodes),
          CASE(other_sizes_are_shown_in_the_corner), CASE(window_is_resized),
          CASE(frames_start_as_zero_and_end_destroyed), CASE(mistakes_are_explained),
          CASE(device_is_lost), CASE(window_is_lost), CASE(example_answers_keys))
