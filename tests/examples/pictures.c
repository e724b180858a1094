// Checks the pixels of the pictures that the examples have just saved in the current folder.
#include <png.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

typedef struct {
    uint8_t red, green, blue;
} Color;

static const Color background = {20, 23, 31};
static Color pixels[960 * 512];
static uint32_t width;

static void picture_load(const char *path, uint32_t expected_width, uint32_t expected_height) {
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_file(&image, path));
    assert_int_equal(image.width, expected_width);
    assert_int_equal(image.height, expected_height);
    image.format = PNG_FORMAT_RGB;
    assert_true(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    width = expected_width;
}

static void assert_pixel(uint32_t x, uint32_t y, Color expected) {
    Color actual = pixels[y * width + x];
    if (abs(actual.red - expected.red) > 2 || abs(actual.green - expected.green) > 2 ||
        abs(actual.blue - expected.blue) > 2)
        fail_msg("(%u, %u) is %d %d %d, not %d %d %d", x, y, actual.red, actual.green, actual.blue,
                 expected.red, expected.green, expected.blue);
}

static void triangle_changes_colour_and_size(void **state) {
    (void)state;
    const Color colors[] = {
        {255, 102, 102}, {255, 204, 51}, {102, 204, 102}, {51, 153, 255}, {204, 102, 255}};
    picture_load("bind_groups.png", 960, 384);
    for (uint32_t frame = 0; frame < 5; frame++) {
        uint32_t x = frame * 192 + 96, half_height = (frame + 1) * 768 / 50;
        assert_pixel(x, 96 - half_height - 2, background);
        assert_pixel(x, 96 - half_height + 4, colors[frame]);
        assert_pixel(x - half_height + 4, 96 + half_height - 2, colors[frame]);
        assert_pixel(x - half_height + 4, 96 - half_height + 4, background);
        assert_pixel(x, 96 + half_height + 2, background);
    }
    // The explicit layout draws what the automatic one does.
    assert_memory_equal(pixels, pixels + 960 * 192, sizeof(Color) * 960 * 192);
}

static void each_sampler_filters_its_own_way(void **state) {
    (void)state;
    picture_load("texture.png", 512, 256);
    assert_pixel(127, 127, (Color){255, 0, 0});
    assert_pixel(128, 127, (Color){0, 255, 0});
    assert_pixel(127, 128, (Color){0, 0, 255});
    assert_pixel(128, 128, (Color){255, 255, 255});
    assert_pixel(256, 0, (Color){255, 0, 0});
    assert_pixel(256 + 128, 0, (Color){127, 128, 0});
    assert_pixel(256 + 128, 128, (Color){128, 128, 128});
}

static void each_offset_picks_its_object(void **state) {
    (void)state;
    picture_load("dynamic_offsets.png", 512, 512);
    for (uint32_t row = 0; row < 16; row++) {
        for (uint32_t column = 0; column < 16; column++) {
            assert_pixel(column * 32 + 16, row * 32 + 16, (Color){column * 17, row * 17, 204});
            assert_pixel(column * 32 + 4, row * 32 + 4, background);
        }
    }
}

static void each_light_reaches_the_ball(void **state) {
    (void)state;
    if (!HAS_TOOL) skip();
    picture_load("generated_header.png", 512, 384);
    assert_pixel(256, 192, (Color){185, 47, 38});
    assert_pixel(400, 192, (Color){38, 31, 59});
    assert_pixel(412, 192, background);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triangle_changes_colour_and_size),
        cmocka_unit_test(each_sampler_filters_its_own_way),
        cmocka_unit_test(each_offset_picks_its_object),
        cmocka_unit_test(each_light_reaches_the_ball),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
