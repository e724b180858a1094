// Resources share large blocks, since drivers allocate slowly and allow few allocations.
#include "vulkan/memory.h"

#include "vulkan/result.h"

enum {
    SMALLEST_BLOCK = 2 << 20,
    LARGEST_SHARED_BLOCK = 64 << 20,
    // Empty blocks are kept a while, so that a steady loop does not go to the driver each time.
    MAX_SPARE_BYTES = 256 << 20,
    SPARE_NANOSECONDS = 1000000000,
};

// The blocks of one kind and memory type.
typedef struct {
    Heap heap;
    MemoryKind kind;
    uint32_t type;
    uint64_t size;
} Pool;

typedef struct {
    Pool *pool;
    VkDeviceMemory memory; // null once the allocator is closed
    uint64_t size;
    char *host;
    Range *whole; // while it is empty
    uint64_t empty_since;
} Block;

typedef struct Allocator {
    Mutex lock;
    bool is_closed;
    Pool *pools[MEMORY_KIND_COUNT][VK_MAX_MEMORY_TYPES];
    ARRAY(Block *) blocks;
    uint64_t used;
    _Atomic uint64_t spare, next_trim;
} Allocator;

#define HOST_MEMORY (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)

static bool memory_is_unified(const PhysicalDevice *physical) {
    return physical->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU ||
           physical->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}

// Returns VK_MAX_MEMORY_TYPES if no allowed type will do, which Vulkan rules out for a first
// choice. Drivers list their types best first, so the first one with the most wishes met is chosen.
static uint32_t memory_type_choose(const PhysicalDevice *physical, MemoryKind kind,
                                   uint32_t allowed) {
    const VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;

    const VkMemoryPropertyFlags wishes[MEMORY_KIND_COUNT][3] = {
        [MEMORY_IMAGE] = {local, local, 0},
        [MEMORY_BUFFER] = {memory_is_unified(physical) ? local | HOST_MEMORY : local, local, 0},
        [MEMORY_UPLOAD] = {HOST_MEMORY | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, HOST_MEMORY,
                           HOST_MEMORY},
        [MEMORY_READBACK] = {HOST_MEMORY | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, HOST_MEMORY,
                             HOST_MEMORY},
    };
    for (size_t i = 0; i < COUNT_OF(wishes[kind]); i++)
        bits_for_each (type, allowed) {
            VkMemoryPropertyFlags flags = physical->memory.memoryTypes[type].propertyFlags;
            if ((flags & wishes[kind][i]) == wishes[kind][i]) return type;
        }
    return VK_MAX_MEMORY_TYPES;
}

static void block_free_memory(WGPUDevice device, Block *block) {
    if (block->memory) device->vk.FreeMemory(device->handle, block->memory, NULL);
    block->memory = VK_NULL_HANDLE;
}

// Frees the blocks that have been empty since `time` or before.
static void allocator_free_spares(WGPUDevice device, uint64_t time) {
    Allocator *allocator = device->allocator;
    for (uint32_t i = allocator->blocks.count; i--;) {
        Block *block = allocator->blocks.items[i];
        if (!block->whole || block->empty_since > time) continue;
        allocator->blocks.items[i] = allocator->blocks.items[--allocator->blocks.count];
        allocator->spare -= block->size;
        block->pool->size -= block->size;
        heap_remove_block(&block->pool->heap, block->whole);
        block_free_memory(device, block);
        free(block);
    }
}

static uint64_t allocator_oldest_spare(const Allocator *allocator) {
    uint64_t time = FOREVER;
    array_for_each (block, &allocator->blocks)
        if ((*block)->whole) time = MIN(time, (*block)->empty_since);
    return time;
}

static VkResult block_allocate_memory(WGPUDevice device, Block *block) {
    const Pool *pool = block->pool;
    VkMemoryAllocateFlagsInfo addressable = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
    };
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = pool->kind == MEMORY_IMAGE ? NULL : &addressable,
        .allocationSize = block->size,
        .memoryTypeIndex = pool->type,
    };
    VkDeviceMemory memory;
    VkResult result = device->vk.AllocateMemory(device->handle, &info, NULL, &memory);
    if (result != VK_SUCCESS) return result;
    block->memory = memory;
    VkMemoryPropertyFlags flags = device->physical->memory.memoryTypes[pool->type].propertyFlags;
    if (pool->kind == MEMORY_IMAGE || (flags & HOST_MEMORY) != HOST_MEMORY) return VK_SUCCESS;
    result =
        device->vk.MapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, (void **)&block->host);
    if (result != VK_SUCCESS) block_free_memory(device, block);
    return result == VK_ERROR_MEMORY_MAP_FAILED ? VK_ERROR_OUT_OF_HOST_MEMORY : result;
}

// Adds a block with room for `size` bytes.
static VkResult pool_grow(WGPUDevice device, Pool *pool, uint64_t size, Range **whole) {
    Allocator *allocator = device->allocator;
    Block *block = array_reserve(&allocator->blocks, 1) ? malloc(sizeof *block) : NULL;
    if (!block) return VK_ERROR_OUT_OF_HOST_MEMORY;
    uint64_t usual = MIN(MAX(pool->size, (uint64_t)SMALLEST_BLOCK), (uint64_t)LARGEST_SHARED_BLOCK);
    *block = (Block){.pool = pool, .size = MAX(size, usual)};
    VkResult result = block_allocate_memory(device, block);
    if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY) {
        allocator_free_spares(device, FOREVER);
        block->size = size;
        result = block_allocate_memory(device, block);
    }
    if (result == VK_SUCCESS) {
        block->whole = *whole = heap_add_block(&pool->heap, block, block->size);
        if (!block->whole) result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    if (result != VK_SUCCESS) {
        block_free_memory(device, block);
        free(block);
        return result;
    }
    allocator->blocks.items[allocator->blocks.count++] = block;
    allocator->spare += block->size;
    pool->size += block->size;
    return VK_SUCCESS;
}

static VkResult allocator_take_from(WGPUDevice device, MemoryKind kind, uint32_t type,
                                    VkMemoryRequirements needs, Allocation **allocation) {
    Allocator *allocator = device->allocator;
    const PhysicalDevice *physical = device->physical;

    uint64_t heap_size =
        physical->memory.memoryHeaps[physical->memory.memoryTypes[type].heapIndex].size;
    if (allocator->is_closed || needs.size > MIN(physical->max_allocation_size, heap_size))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;

    Pool **pool = &allocator->pools[kind][type];
    if (!*pool) {
        *pool = malloc(sizeof **pool);
        if (!*pool) return VK_ERROR_OUT_OF_HOST_MEMORY;
        **pool = (Pool){.kind = kind, .type = type};
    }
    // Mapped ranges must be aligned to 16 bytes.
    uint64_t alignment = MAX(needs.alignment, 16U), size = align_up(needs.size, alignment);
    Range *found = heap_find(&(*pool)->heap, size, alignment);
    VkResult result = found ? VK_SUCCESS : pool_grow(device, *pool, size, &found);
    if (result != VK_SUCCESS) return result;
    *allocation = heap_take(&(*pool)->heap, found, size, alignment);
    if (!*allocation) return VK_ERROR_OUT_OF_HOST_MEMORY;

    Block *block = (*allocation)->block;
    if (block->whole) allocator->spare -= block->size;
    block->whole = NULL;
    allocator->used += size;
    return VK_SUCCESS;
}

// An integrated GPU's preferred heap can be as small as 256 MB, and its others are the same memory,
// so what does not fit goes there. A discrete GPU would only get slower, without being asked.
static VkResult allocator_take(WGPUDevice device, MemoryKind kind, VkMemoryRequirements needs,
                               Allocation **allocation) {
    const PhysicalDevice *physical = device->physical;
    const VkMemoryType *types = physical->memory.memoryTypes;
    for (uint32_t allowed = needs.memoryTypeBits;;) {
        uint32_t type = memory_type_choose(physical, kind, allowed);
        if (type == VK_MAX_MEMORY_TYPES) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
        VkResult result = allocator_take_from(device, kind, type, needs, allocation);
        if (result != VK_ERROR_OUT_OF_DEVICE_MEMORY || !memory_is_unified(physical)) return result;
        bits_for_each (other, allowed)
            if (types[other].heapIndex == types[type].heapIndex) allowed &= ~(1U << other);
    }
}

// Binds under the lock, so that allocator_close cannot free the memory first.
static Allocation *memory_bind(Error *error, WGPUDevice device, MemoryKind kind,
                               VkMemoryRequirements needs, VkImage image, VkBuffer buffer) {
    Allocation *allocation = NULL;
    mutex_lock(&device->allocator->lock);
    VkResult result = allocator_take(device, kind, needs, &allocation);
    if (result == VK_SUCCESS) {
        VkDeviceMemory memory = ((Block *)allocation->block)->memory;
        result =
            image ? device->vk.BindImageMemory(device->handle, image, memory, allocation->offset)
                  : device->vk.BindBufferMemory(device->handle, buffer, memory, allocation->offset);
    }
    mutex_unlock(&device->allocator->lock);
    if (vulkan_check(error, device, result, "allocate it")) return allocation;
    error_prefix(error, "It needs %" PRIu64 " bytes. ", needs.size);
    memory_free(device, allocation);
    return NULL;
}

Allocation *memory_bind_image(Error *error, WGPUDevice device, VkImage image) {
    VkMemoryRequirements needs;
    device->vk.GetImageMemoryRequirements(device->handle, image, &needs);
    return memory_bind(error, device, MEMORY_IMAGE, needs, image, VK_NULL_HANDLE);
}

Allocation *memory_bind_buffer(Error *error, WGPUDevice device, VkBuffer buffer, MemoryKind kind) {
    VkMemoryRequirements needs;
    device->vk.GetBufferMemoryRequirements(device->handle, buffer, &needs);
    return memory_bind(error, device, kind, needs, VK_NULL_HANDLE, buffer);
}

void memory_free(WGPUDevice device, Allocation *allocation) {
    if (!allocation) return;
    Allocator *allocator = device->allocator;
    Block *block = allocation->block;
    mutex_lock(&allocator->lock);
    allocator->used -= allocation->size;
    Range *merged = heap_give_back(&block->pool->heap, allocation);
    if (range_spans_block(merged)) {
        allocator->spare += block->size;
        block->whole = merged;
        block->empty_since = clock_now();
        uint64_t budget = allocator->is_closed ? 0 : MAX_SPARE_BYTES;
        while (allocator->spare > budget)
            allocator_free_spares(device, allocator_oldest_spare(allocator));
    }
    mutex_unlock(&allocator->lock);
}

char *allocation_host(const Allocation *allocation) {
    char *host = ((const Block *)allocation->block)->host;
    return host ? host + allocation->offset : NULL;
}

bool allocator_create(WGPUDevice device) {
    device->allocator = calloc(1, sizeof *device->allocator);
    return device->allocator;
}

void allocator_trim(WGPUDevice device) {
    Allocator *allocator = device->allocator;
    if (!allocator->spare) return;
    uint64_t now = clock_now();
    if (now < allocator->next_trim) return;
    allocator->next_trim = now + SPARE_NANOSECONDS / 4;
    mutex_lock(&allocator->lock);
    allocator_free_spares(device, now - MIN(now, (uint64_t)SPARE_NANOSECONDS));
    mutex_unlock(&allocator->lock);
}

void allocator_close(WGPUDevice device) {
    Allocator *allocator = device->allocator;
    mutex_lock(&allocator->lock);
    allocator->is_closed = true;
    allocator_free_spares(device, FOREVER);
    array_for_each (block, &allocator->blocks)
        if ((*block)->pool->kind == MEMORY_IMAGE || (*block)->pool->kind == MEMORY_BUFFER)
            block_free_memory(device, *block);
    mutex_unlock(&allocator->lock);
}

void allocator_measure(WGPUDevice device, sheaf_statistics *statistics) {
    Allocator *allocator = device->allocator;
    mutex_lock(&allocator->lock);
    array_for_each (block, &allocator->blocks)
        if ((*block)->memory) statistics->memory_reserved += (*block)->size;
    statistics->memory_used = MIN(allocator->used, statistics->memory_reserved);
    mutex_unlock(&allocator->lock);
}

void allocator_destroy(WGPUDevice device) {
    Allocator *allocator = device->allocator;
    if (!allocator) return;
    allocator_free_spares(device, FOREVER);
    for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++)
        for (uint32_t type = 0; type < VK_MAX_MEMORY_TYPES; type++)
            free(allocator->pools[kind][type]);
    array_finish(&allocator->blocks);
    free(allocator);
}
