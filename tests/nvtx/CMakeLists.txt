add_library(nvtx_listing STATIC listing.c)
target_link_libraries(nvtx_listing PUBLIC gpuspan_test_support gpuspan_reader gpuspan_core)

add_executable(nvtx_zones_program zones_program.c)
target_link_libraries(nvtx_zones_program PRIVATE gpuspan::gpuspan Threads::Threads ${CMAKE_DL_LIBS})

# Each is alone in its folder, under the real library's name.
foreach(soname librocprofiler-sdk-roctx.so.1 libroctx64.so.4)
    string(REGEX MATCH "sdk|64" kind ${soname})
    add_library(roctx_${kind} SHARED roctx.c)
    set_target_properties(roctx_${kind} PROPERTIES PREFIX "" OUTPUT_NAME ${soname} SUFFIX ""
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/roctx_${kind})
endforeach()
target_compile_definitions(roctx_sdk PRIVATE NAMES_THREADS)

set(launcher gpuspan_cli gpuspan_nvtx)
gpuspan_add_test(nvtx_launch SOURCES launch_test.c LIBRARIES nvtx_listing
                 DEPENDS ${launcher} nvtx_zones_program)

find_path(GPUSPAN_NVTX_HEADERS nvtx3/nvtx3.hpp HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(NOT GPUSPAN_NVTX_HEADERS)
    target_compile_definitions(test_nvtx_launch PRIVATE LACKS_NVTX_HEADERS)
    return()
endif()

add_library(nvtx_headers INTERFACE)
target_include_directories(nvtx_headers SYSTEM INTERFACE ${GPUSPAN_NVTX_HEADERS})
target_link_libraries(nvtx_headers INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

enable_language(CXX)
get_directory_property(options COMPILE_OPTIONS)
list(TRANSFORM options REPLACE "^-W.*-prototypes$" "$<$<COMPILE_LANGUAGE:C>:\\0>")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")

add_library(nvtx_plugin SHARED plugin.c)
add_library(nvtx_tool MODULE tool.c)
add_executable(nvtx_program program.c)
add_executable(nvtx_cpp_program program.cpp)
add_executable(nvtx_linked_tool_program zones_program.c tool.c)
foreach(target plugin tool program cpp_program linked_tool_program)
    target_link_libraries(nvtx_${target} PRIVATE nvtx_headers)
endforeach()
target_link_libraries(nvtx_program PRIVATE nvtx_plugin)
target_link_libraries(nvtx_linked_tool_program PRIVATE gpuspan::gpuspan)

add_dependencies(test_nvtx_launch nvtx_program)
gpuspan_add_test(nvtx_abi SOURCES abi_test.c LIBRARIES nvtx_headers)
gpuspan_add_test(nvtx_receive SOURCES receive_test.c LIBRARIES nvtx_listing
                 DEPENDS ${launcher} nvtx_program nvtx_cpp_program)
gpuspan_add_test(nvtx_forward SOURCES forward_test.c LIBRARIES nvtx_listing
                 DEPENDS ${launcher} nvtx_zones_program nvtx_linked_tool_program nvtx_tool
                         roctx_sdk roctx_64)
gpuspan_add_test(nvtx_threads SOURCES threads_test.c LIBRARIES nvtx_listing LABELS threads
                 DEPENDS ${launcher} nvtx_program nvtx_zones_program nvtx_tool)
