# A user's project. routes.js copies it out of the checkout, with the triangle's sources.
cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES C)

if(SHEAF_URL)
    include(FetchContent)
    FetchContent_Declare(Sheaf GIT_REPOSITORY ${SHEAF_URL} GIT_TAG main)
    FetchContent_MakeAvailable(Sheaf)
else()
    find_package(Sheaf 0.1 REQUIRED)
endif()
find_package(PNG REQUIRED)

foreach(library webgpu webgpu_static)
    add_executable(${library} bind_groups.c gpu.c picture.c own_names.c)
    target_link_libraries(${library} PRIVATE Sheaf::${library} PNG::PNG)
endforeach()
