# These tests start their own display servers. Each is left out where its packages are missing.
function(sheaf_add_surface_test name)
    sheaf_add_test(surface_${name} ${name}.c support.c $<TARGET_OBJECTS:api_harness> ${ARGN})
    target_include_directories(test_surface_${name} PRIVATE ../api)
endfunction()

find_package(X11 QUIET)
find_program(XVFB_PROGRAM Xvfb)
if(X11_FOUND AND X11_xcb_FOUND AND XVFB_PROGRAM)
    sheaf_add_surface_test(x11)
    target_link_libraries(test_surface_x11 PRIVATE X11::X11 X11::xcb)
    if(TARGET example_window)
        set_tests_properties(surface_x11 PROPERTIES
            ENVIRONMENT WINDOW_EXAMPLE=${PROJECT_BINARY_DIR}/examples/window)
    endif()
else()
    message(STATUS "The X11 tests are left out: they need Xvfb, Xlib and XCB")
endif()

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
    pkg_check_modules(WAYLAND QUIET IMPORTED_TARGET wayland-client wayland-protocols)
endif()
find_program(WESTON_PROGRAM weston)
find_program(WAYLAND_SCANNER_PROGRAM wayland-scanner)
if(WAYLAND_FOUND AND WESTON_PROGRAM AND WAYLAND_SCANNER_PROGRAM)
    pkg_get_variable(protocols wayland-protocols pkgdatadir)
    set(shell ${protocols}/stable/xdg-shell/xdg-shell.xml)
    # Made now, so that the linter finds the header without a build.
    execute_process(COMMAND ${WAYLAND_SCANNER_PROGRAM} client-header ${shell} xdg-shell.h
                    COMMAND ${WAYLAND_SCANNER_PROGRAM} private-code ${shell} xdg-shell.c
                    WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)
    sheaf_add_surface_test(wayland ${CMAKE_CURRENT_BINARY_DIR}/xdg-shell.c)
    target_include_directories(test_surface_wayland SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(test_surface_wayland PRIVATE PkgConfig::WAYLAND)
else()
    message(STATUS "The Wayland tests are left out: they need Weston and libwayland-client")
endif()
