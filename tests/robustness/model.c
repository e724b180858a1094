// Random writes, clears, copies and dispatches give what a plain model on the CPU gives.
#include "../api/harness.h"
#include "disguise.h"
#include "settings.h"

enum { BUFFER_COUNT = 5, WORD_COUNT = 2048, ROW_WORDS = 64, ROW_COUNT = 8, MAX_PENDING = 24 };

static const char code[] =
    "struct Job { source: u32, destination: u32, salt: u32 }"
    "var<immediate> job: Job;"
    "@group(0) @binding(0) var<storage> source: array<u32>;"
    "@group(0) @binding(1) var<storage, read_write> destination: array<u32>;"
    "@compute @workgroup_size(4) fn cs(@builtin(global_invocation_id) id: vec3u) {"
    "  let i = job.destination + id.x;"
    "  destination[i] = destination[i] * 3 + source[job.source + id.x] + job.salt; }";

typedef enum { CLEAR, COPY, DISPATCH, TO_TEXTURE, FROM_TEXTURE, KIND_COUNT } Kind;

// In words. For a texture, its side of the copy is a row, and the count is of rows.
typedef struct {
    Kind kind;
    uint32_t from, to, source, destination, count, salt;
} Operation;

typedef struct {
    unsigned random;
    WGPUComputePipeline pipeline;
    WGPUBuffer buffers[BUFFER_COUNT];
    WGPUBindGroup groups[BUFFER_COUNT][BUFFER_COUNT];
    WGPUTexture texture;
    uint32_t words[BUFFER_COUNT][WORD_COUNT], texels[ROW_COUNT * ROW_WORDS];
    // Encoded work happens at its submit, after any write that is made meanwhile.
    WGPUCommandEncoder encoder;
    WGPUComputePassEncoder pass;
    Operation pending[MAX_PENDING];
    uint32_t pending_count;
} Model;

static uint32_t below(Model *model, uint32_t limit) {
    return (uint32_t)rand_r(&model->random) % limit;
}

// Most ranges are short and near the start, so that they often meet.
static uint32_t count_choose(Model *model) {
    return 1 + below(model, below(model, 4) ? 24 : WORD_COUNT);
}

static uint32_t place_choose(Model *model, uint32_t count) {
    uint32_t room = WORD_COUNT - count + 1;
    return below(model, room > 40 && below(model, 4) ? 40 : room);
}

static void model_apply(Model *model, Operation work) {
    uint32_t *from = model->words[work.from], *to = model->words[work.to];
    uint32_t row_bytes = work.count * ROW_WORDS * 4;
    if (work.kind == CLEAR) memset(to + work.destination, 0, work.count * 4);
    if (work.kind == COPY) memcpy(to + work.destination, from + work.source, work.count * 4);
    if (work.kind == TO_TEXTURE)
        memcpy(model->texels + work.destination * ROW_WORDS, from + work.source, row_bytes);
    if (work.kind == FROM_TEXTURE)
        memcpy(to + work.destination, model->texels + work.source * ROW_WORDS, row_bytes);
    for (uint32_t i = 0; work.kind == DISPATCH && i < work.count; i++)
        to[work.destination + i] = to[work.destination + i] * 3 + from[work.source + i] + work.salt;
}

static void pass_end(Model *model) {
    if (model->pass) wgpuComputePassEncoderEnd(model->pass);
    model->pass = NULL;
}

static void model_submit(Model *model) {
    pass_end(model);
    submit(model->encoder);
    model->encoder = make_encoder();
    for (uint32_t i = 0; i < model->pending_count; i++) model_apply(model, model->pending[i]);
    model->pending_count = 0;
}

static void encode_dispatch(Model *model, Operation work) {
    WGPUBindGroup *group = &model->groups[work.from][work.to];
    if (!*group)
        *group = make_group("pair", layout_of(model->pipeline, 0),
                            LIST(WGPUBindGroupEntry, WHOLE(0, model->buffers[work.from]),
                                 WHOLE(1, model->buffers[work.to])));
    if (!model->pass) model->pass = begin_compute_pass(model->encoder);
    wgpuComputePassEncoderSetPipeline(model->pass, model->pipeline);
    wgpuComputePassEncoderSetBindGroup(model->pass, 0, *group, 0, NULL);
    wgpuComputePassEncoderSetImmediates(model->pass, 0,
                                        (uint32_t[]){work.source, work.destination, work.salt}, 12);
    if (work.salt % 4) {
        wgpuComputePassEncoderDispatchWorkgroups(model->pass, work.count / 4, 1, 1);
        return;
    }
    WGPUBuffer counts =
        make_buffer("counts", WGPUBufferUsage_Indirect, 12, (uint32_t[]){work.count / 4, 1, 1});
    wgpuComputePassEncoderDispatchWorkgroupsIndirect(model->pass, counts, 0);
}

static void encode_texels(Model *model, Operation *work) {
    bool is_read = work->kind == FROM_TEXTURE;
    work->count = 1 + below(model, ROW_COUNT);
    uint32_t row = below(model, ROW_COUNT - work->count + 1);
    uint32_t word = place_choose(model, work->count * ROW_WORDS);
    work->source = is_read ? row : word;
    work->destination = is_read ? word : row;
    WGPUTexelCopyTextureInfo image = {.texture = model->texture, .origin.y = row};
    WGPUTexelCopyBufferInfo linear = {{word * 4, ROW_WORDS * 4, ROW_COUNT},
                                      model->buffers[is_read ? work->to : work->from]};
    WGPUExtent3D size = {ROW_WORDS, work->count, 1};
    if (is_read)
        wgpuCommandEncoderCopyTextureToBuffer(model->encoder, &image, &linear, &size);
    else
        wgpuCommandEncoderCopyBufferToTexture(model->encoder, &linear, &image, &size);
}

static void model_encode(Model *model, uint32_t to) {
    if (model->pending_count == MAX_PENDING) model_submit(model);
    Operation work = {.to = to, .kind = below(model, KIND_COUNT + 2)};
    if (work.kind >= KIND_COUNT) work.kind = DISPATCH;
    work.from = (to + 1 + below(model, BUFFER_COUNT - 1)) % BUFFER_COUNT;
    work.count = count_choose(model);
    if (work.kind == DISPATCH) work.count -= work.count % 4;
    work.source = place_choose(model, work.count);
    work.destination = place_choose(model, work.count);
    work.salt = below(model, 1 << 30);
    if (work.kind != DISPATCH) pass_end(model);
    if (work.kind == DISPATCH)
        encode_dispatch(model, work);
    else if (work.kind == CLEAR)
        wgpuCommandEncoderClearBuffer(model->encoder, model->buffers[to], work.destination * 4,
                                      work.count * 4);
    else if (work.kind == COPY)
        wgpuCommandEncoderCopyBufferToBuffer(model->encoder, model->buffers[work.from],
                                             work.source * 4, model->buffers[to],
                                             work.destination * 4, work.count * 4);
    else
        encode_texels(model, &work);
    model->pending[model->pending_count++] = work;
}

static void model_write(Model *model, uint32_t index, bool is_texture) {
    uint32_t count = is_texture ? ROW_WORDS : count_choose(model);
    uint32_t first = is_texture ? below(model, ROW_COUNT) : place_choose(model, count);
    uint32_t *words = is_texture ? model->texels + first * ROW_WORDS : model->words[index] + first;
    for (uint32_t i = 0; i < count; i++) words[i] = below(model, 1 << 30);
    if (is_texture)
        wgpuQueueWriteTexture(
            queue, &(WGPUTexelCopyTextureInfo){.texture = model->texture, .origin.y = first}, words,
            count * 4, &(WGPUTexelCopyBufferLayout){0, count * 4, 1}, &(WGPUExtent3D){count, 1, 1});
    else
        wgpuQueueWriteBuffer(queue, model->buffers[index], first * 4, words, count * 4);
}

// The new buffer is likely to get memory that an old one filled.
static void model_replace(Model *model, uint32_t index) {
    model_submit(model);
    if (model->buffers[index]) wgpuBufferDestroy(model->buffers[index]);
    WGPUBufferDescriptor descriptor = {.usage = WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc |
                                                WGPUBufferUsage_CopyDst,
                                       .size = sizeof model->words[index],
                                       .mappedAtCreation = !below(model, 3)};
    WGPUBuffer buffer = model->buffers[index] = keep(wgpuDeviceCreateBuffer(device, &descriptor));
    memset(model->words[index], 0, descriptor.size);
    for (int i = 0; i < BUFFER_COUNT; i++) model->groups[index][i] = model->groups[i][index] = NULL;
    if (!descriptor.mappedAtCreation) return;
    model->words[index][2] = below(model, 1 << 30);
    wgpuBufferWriteMappedRange(buffer, 8, &model->words[index][2], 4);
    wgpuBufferUnmap(buffer);
}

static void model_compare(Model *model, uint32_t index, uint32_t seed) {
    if (memcmp(read_buffer(model->buffers[index]), model->words[index], sizeof model->words[index]))
        fail_msg("Seed %u: buffer %u differs from the model.", seed, index);
}

static void run_seeds(void) {
    WGPUComputePipeline pipeline = make_compute_pipeline(code, NULL);
    for (uint32_t seed = FIRST_SEED; seed < FIRST_SEED + SEED_COUNT(12); seed++) {
        Model model = {.random = seed, .pipeline = pipeline, .encoder = make_encoder()};
        model.texture = make_texture(WGPUTextureFormat_R32Uint, WGPUTextureUsage_TextureBinding,
                                     ROW_WORDS, ROW_COUNT);
        for (uint32_t i = 0; i < BUFFER_COUNT; i++) model_replace(&model, i);
        for (int step = 0; step < 300; step++) {
            uint32_t roll = below(&model, 100), index = below(&model, BUFFER_COUNT);
            if (roll < 45)
                model_encode(&model, index);
            else if (roll < 85)
                model_write(&model, index, roll < 48);
            else if (roll < 93)
                model_submit(&model);
            else if (roll < 96)
                model_replace(&model, index);
            else if (roll < 98)
                await_queue();
            else
                model_compare(&model, index, seed);
        }
        model_submit(&model);
        for (uint32_t i = 0; i < BUFFER_COUNT; i++) model_compare(&model, i, seed);
        assert_memory_equal(read_texture(model.texture), model.texels, sizeof model.texels);
    }
}

TEST(the_gpu_agrees_with_the_model) {
    run_seeds();
}

TEST(a_disguised_gpu_agrees_with_the_model) {
    disguise_device(device);
    run_seeds();
}

RUN_TESTS(CASE(the_gpu_agrees_with_the_model), CASE(a_disguised_gpu_agrees_with_the_model))
