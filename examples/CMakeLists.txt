find_package(PNG REQUIRED)

add_library(example_support STATIC gpu.c picture.c)
target_include_directories(example_support PUBLIC .)
target_link_libraries(example_support PUBLIC Sheaf::webgpu PRIVATE PNG::PNG)

foreach(example bind_groups compute dynamic_offsets texture)
    add_executable(example_${example} ${example}.c)
    set_target_properties(example_${example} PROPERTIES OUTPUT_NAME ${example})
    target_link_libraries(example_${example} PRIVATE example_support)
endforeach()

if(SHEAF_BUILD_TOOL)
    add_subdirectory(generated_header)
endif()
