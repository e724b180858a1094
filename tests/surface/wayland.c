// Wayland surfaces, under a headless Weston.
#include "support.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xdg-shell.h>

static char runtime_folder[] = "/tmp/sheaf-weston-XXXXXX";
static pid_t server;
static struct wl_display *display;
static struct wl_registry *registry;
static struct wl_compositor *compositor;
static struct xdg_wm_base *shell;

static void on_global(void *data, struct wl_registry *source, uint32_t name, const char *interface,
                      uint32_t version) {
    (void)data, (void)version;
    if (!strcmp(interface, "wl_compositor"))
        compositor = wl_registry_bind(source, name, &wl_compositor_interface, 1);
    if (!strcmp(interface, "xdg_wm_base"))
        shell = wl_registry_bind(source, name, &xdg_wm_base_interface, 1);
}

// Weston takes its one client by a socket that is already connected, so there is nothing to await.
static int server_start(void **state) {
    (void)state;
    int ends[2];
    if (!mkdtemp(runtime_folder) || socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) return 1;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    char descriptor[16];
    (void)snprintf(descriptor, sizeof descriptor, "%d", ends[1]);
    setenv("XDG_RUNTIME_DIR", runtime_folder, true);
    setenv("WAYLAND_SERVER_SOCKET", descriptor, true);
    unsetenv("WAYLAND_DISPLAY");
    server = process_start(
        (char *[]){"weston", "--backend=headless-backend.so", "--no-config", "--idle-time=0", NULL},
        true);
    close(ends[1]);

    static const struct wl_registry_listener listener = {.global = on_global};
    display = wl_display_connect_to_fd(ends[0]);
    registry = wl_display_get_registry(display);
    wl_registry_add_listener(registry, &listener, NULL);
    return wl_display_roundtrip(display) < 0 || !compositor || !shell;
}

static int server_stop(void **state) {
    (void)state;
    if (shell) xdg_wm_base_destroy(shell);
    if (compositor) wl_compositor_destroy(compositor);
    wl_registry_destroy(registry);
    wl_display_disconnect(display);
    kill(server, SIGTERM);
    waitpid(server, NULL, 0);
    return rmdir(runtime_folder);
}

static void on_configure(void *data, struct xdg_surface *role, uint32_t serial) {
    (void)data;
    xdg_surface_ack_configure(role, serial);
}

static void on_shown(void *is_shown, struct wl_callback *callback, uint32_t time) {
    (void)time;
    *(bool *)is_shown = true;
    wl_callback_destroy(callback);
}

TEST(shows_frames_at_any_size) {
    static const struct xdg_surface_listener role_listener = {on_configure};
    static const struct wl_callback_listener frame_listener = {on_shown};
    static struct wl_surface *window;
    window = wl_compositor_create_surface(compositor);
    WGPUSurfaceSourceWaylandSurface source = {
        {.sType = WGPUSType_SurfaceSourceWaylandSurface}, display, window};
    WGPUSurface surface = surface_create(&source.chain);
    struct xdg_surface *role = xdg_wm_base_get_xdg_surface(shell, window);
    xdg_surface_add_listener(role, &role_listener, NULL);
    struct xdg_toplevel *toplevel = xdg_surface_get_toplevel(role);
    wl_surface_commit(window);
    wl_display_roundtrip(display);

    show_in_every_mode(surface, 64, 48);
    // The compositor answers a frame request only once it has drawn the window.
    WGPUSurfaceConfiguration configuration = configuration_for(200, 100);
    wgpuSurfaceConfigure(surface, &configuration);
    bool is_shown = false;
    wl_callback_add_listener(wl_surface_frame(window), &frame_listener, &is_shown);
    assert_int_equal(frame_show(surface, &configuration, 0xFF8000),
                     WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal);
    while (!is_shown) assert_true(wl_display_dispatch(display) >= 0);

    wgpuSurfaceRelease(surface);
    xdg_toplevel_destroy(toplevel);
    xdg_surface_destroy(role);
    wl_surface_destroy(window);
    assert_true(wl_display_roundtrip(display) >= 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {CASE(shows_frames_at_any_size)};
    return cmocka_run_group_tests(tests, server_start, server_stop);
}
