# Compiled once for each way of calling; the programs differ in how they are linked.
add_library(reach_start OBJECT reach_main.c)
add_library(reach_by_link OBJECT reach.c)
target_link_libraries(reach_by_link PUBLIC gpuspan_opencl_loader)
add_library(reach_by_dlopen OBJECT reach.c)
target_link_libraries(reach_by_dlopen PUBLIC gpuspan_opencl_headers)
target_compile_definitions(reach_by_dlopen PRIVATE REACH_BY_DLOPEN)

# `tags` is disable for an RPATH, and enable for a RUNPATH.
function(set_search_path target tags path)
    target_link_options(${target} PRIVATE LINKER:--${tags}-new-dtags)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH ${path} BUILD_WITH_INSTALL_RPATH ON)
endfunction()

set(programs "")
macro(add_reach_program way calls)
    add_executable(reach_${way})
    target_link_libraries(reach_${way} PRIVATE reach_start ${calls})
    list(APPEND programs reach_${way})
endmacro()

add_library(reach SHARED)
target_link_libraries(reach PRIVATE reach_by_link)

add_reach_program(linked reach_by_link)
add_reach_program(dlopen reach_by_dlopen)
add_reach_program(runpath reach_by_link)
add_reach_program(rpath reach_by_link)
add_reach_program(rpath_dlopen reach_by_dlopen)
add_reach_program(library reach)
add_reach_program(asan reach_by_link)
set_search_path(reach_runpath enable "$ORIGIN/loader")
set_search_path(reach_library enable "$ORIGIN")
foreach(target reach reach_rpath reach_rpath_dlopen reach_asan)
    set_search_path(${target} disable "$ORIGIN/loader")
endforeach()
if(NOT GPUSPAN_SANITIZE MATCHES thread)
    target_link_options(reach_asan PRIVATE -fsanitize=address)
endif()

add_library(reentrant_loader MODULE reentrant_loader.c)
target_link_libraries(reentrant_loader PRIVATE gpuspan_opencl_headers)

set(product gpuspan_cli gpuspan_opencl gpuspan_opencl_shim)
# The system's loader may be too old to link it.
add_executable(reach_opencl_3_1 opencl_3_1.c)
target_link_libraries(reach_opencl_3_1 PRIVATE gpuspan_opencl_headers gpuspan_opencl_shim)
set_target_properties(reach_opencl_3_1 PROPERTIES SKIP_BUILD_RPATH ON)

gpuspan_add_test(opencl_shim SOURCES shim_test.c
                 DEPENDS ${product} ${programs} reentrant_loader reach_opencl_3_1 cl_simulated_driver)
target_compile_definitions(test_opencl_shim
                           PRIVATE NEWEST_LOADER="${GPUSPAN_NEWEST_OPENCL_LOADER}")
get_directory_property(layer_targets DIRECTORY ${PROJECT_SOURCE_DIR}/layer BUILDSYSTEM_TARGETS)
gpuspan_add_test(opencl_launch SOURCES launch_test.c DEPENDS ${product} ${programs} ${layer_targets})
