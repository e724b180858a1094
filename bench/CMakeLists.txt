set(SHEAF_DAWN "" CACHE PATH "A folder with Dawn's webgpu.h and shared library, to compare with")
set(SHEAF_WGPU_NATIVE "" CACHE PATH "The same for wgpu-native")

add_library(bench_support OBJECT jobs.c measure.c profile.c)
target_include_directories(bench_support PUBLIC .)
target_link_libraries(bench_support PUBLIC m Threads::Threads ${CMAKE_DL_LIBS})

function(add_workloads name library)
    add_executable(bench_${name} binding.c draws.c objects.c scene.c shaders.c transfers.c
                                 ../examples/gpu.c)
    set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
    target_include_directories(bench_${name} PRIVATE ../examples)
    target_compile_definitions(bench_${name} PRIVATE
                               SHADER_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/shaders")
    target_link_libraries(bench_${name} PRIVATE bench_support ${library})
endfunction()

function(add_peer name folder)
    if(NOT folder)
        file(REMOVE ${CMAKE_CURRENT_BINARY_DIR}/${name})
        return()
    endif()
    find_file(header webgpu.h PATHS ${folder} PATH_SUFFIXES include include/webgpu
              NO_DEFAULT_PATH NO_CACHE)
    find_library(library NAMES webgpu_dawn webgpu_wrapper wgpu_native PATHS ${folder}
                 PATH_SUFFIXES lib lib64 NO_DEFAULT_PATH NO_CACHE)
    if(NOT header OR NOT library)
        message(FATAL_ERROR "${folder} should hold include/webgpu.h and the ${name} library in lib/")
    endif()
    configure_file(${header} ${name}-include/webgpu/webgpu.h COPYONLY)
    add_workloads(${name} ${library})
    target_include_directories(bench_${name} SYSTEM PRIVATE
                               ${CMAKE_CURRENT_BINARY_DIR}/${name}-include ${folder}/include)
    target_compile_definitions(bench_${name} PRIVATE WITHOUT_SHEAF)
    set_target_properties(bench_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

add_workloads(sheaf Sheaf::webgpu)
add_peer(dawn "${SHEAF_DAWN}")
add_peer(wgpu-native "${SHEAF_WGPU_NATIVE}")

if(TARGET sheaf_node)
    add_library(bench_profiler MODULE node/profiler.c profile.c)
    set_target_properties(bench_profiler PROPERTIES OUTPUT_NAME profiler PREFIX "")
    target_include_directories(bench_profiler PRIVATE .)
    target_include_directories(bench_profiler SYSTEM PRIVATE ${NODE_API_INCLUDE_DIR})
    target_link_libraries(bench_profiler PRIVATE ${CMAKE_DL_LIBS})
endif()

find_package(Vulkan REQUIRED)
add_executable(bench_vulkan floor/device.c floor/workloads.c)
set_target_properties(bench_vulkan PROPERTIES OUTPUT_NAME vulkan)
target_link_libraries(bench_vulkan PRIVATE bench_support Sheaf::webgpu Vulkan::Vulkan)

# The workloads check their own results, so at small sizes they are tests. Nothing is timed.
if(SHEAF_BUILD_TESTS)
    set(with_floor rebind/50 offsets/50 churn/50 update/50 fanout/20 chain/21 submits/5
                   create-buffer/20)
    add_test(NAME bench_floor COMMAND bench_vulkan --seconds 0 ${with_floor})
    add_test(NAME bench_workloads COMMAND bench_sheaf --seconds 0 ${with_floor}
        material/120 indexed/20 indirect/20 bundled/20 passes/5 large-groups/20 four-groups/100
        threads-8/64 idle-objects/10 buffers/5 textures/5 views/5 views-distinct/5 samplers/5 layouts/5
        memory-group/150 write-buffer/65536 mapped-upload/65536 readback/65536 write-texture/65536
        render-pipeline/3 compute-pipeline/3 matrix-product/32 prefix-sum/1000 heavy-fragment/64)
endif()
