set(GPUSPAN_NEW_VULKAN_PREFIX "$ENV{GPUSPAN_NEW_VULKAN_PREFIX}" CACHE PATH
    "Prefix with a Vulkan 1.4 loader, lavapipe and validation layer")
set(GPUSPAN_NEW_OPENCL_PREFIX "$ENV{GPUSPAN_NEW_OPENCL_PREFIX}" CACHE PATH
    "Prefix with PoCL 7 and ocl-icd")
set(GPUSPAN_NVIDIA_OPENCL_PREFIX "$ENV{GPUSPAN_NVIDIA_OPENCL_PREFIX}" CACHE PATH
    "Prefix with NVIDIA's OpenCL loader in targets/*/lib, as the CUDA Toolkit has it")
set(GPUSPAN_NEWEST_OPENCL_LOADER "$ENV{GPUSPAN_NEWEST_OPENCL_LOADER}" CACHE FILEPATH
    "The library of a loader for OpenCL 3.1 or later")
set(GPUSPAN_PERFETTO_ENGINE "$ENV{GPUSPAN_PERFETTO_ENGINE}" CACHE PATH
    "Folder that holds Perfetto's WebAssembly trace processor, at any depth")

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(TEST_YAJL REQUIRED IMPORTED_TARGET yajl)

# What an OpenCL program of the tests links.
find_library(GPUSPAN_OPENCL_LOADER OpenCL REQUIRED)
add_library(gpuspan_opencl_loader INTERFACE)
target_link_libraries(gpuspan_opencl_loader INTERFACE gpuspan_opencl_headers
                      ${GPUSPAN_OPENCL_LOADER})
# The system's own folder may list other drivers too.
file(WRITE ${PROJECT_BINARY_DIR}/tests/opencl-vendors/pocl.icd "libpocl.so.2\n")

set(sanitizer_runtime "")
if(GPUSPAN_SANITIZE MATCHES "address|thread")
    string(SUBSTRING ${CMAKE_MATCH_0} 0 1 initial)
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=lib${initial}san.so
                    OUTPUT_VARIABLE sanitizer_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

add_library(gpuspan_test_folders INTERFACE)
target_compile_definitions(gpuspan_test_folders INTERFACE GS_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           GS_BUILD_DIR="${PROJECT_BINARY_DIR}")

add_library(gpuspan_test_support STATIC command.c environment.c files.c json.c perfetto.c report.c
            test.c ${PROJECT_SOURCE_DIR}/base/array.c)
target_link_libraries(gpuspan_test_support PUBLIC gpuspan_test_folders PkgConfig::CMOCKA
                      PkgConfig::TEST_YAJL)
target_compile_definitions(gpuspan_test_support
    PRIVATE GS_NEW_VULKAN_PREFIX="${GPUSPAN_NEW_VULKAN_PREFIX}"
            GS_NEW_OPENCL_PREFIX="${GPUSPAN_NEW_OPENCL_PREFIX}"
            GS_NVIDIA_OPENCL_PREFIX="${GPUSPAN_NVIDIA_OPENCL_PREFIX}"
            GS_SYSTEM_OPENCL_LOADER="${GPUSPAN_OPENCL_LOADER}"
            GS_PERFETTO_ENGINE="${GPUSPAN_PERFETTO_ENGINE}"
            GS_SANITIZER_RUNTIME="${sanitizer_runtime}")

add_library(gpuspan_census STATIC census.c)
target_link_libraries(gpuspan_census PUBLIC gpuspan_test_support gpuspan_reader gpuspan_analysis)

# These are preloaded, ahead of any sanitizer's runtime.
add_library(keep_loaded MODULE sanitizers/keep_loaded.c)
add_library(jumping_clock MODULE clock.c)
foreach(library keep_loaded jumping_clock)
    target_compile_options(${library} PRIVATE -fno-sanitize=all)
    target_link_options(${library} PRIVATE -fno-sanitize=all)
    add_dependencies(gpuspan_test_support ${library})
endforeach()

# gpuspan_add_test(NAME SOURCES file... [LIBRARIES target...] [DEPENDS target...]
#                  [LABELS label...] [TIMEOUT seconds] [CONFIGURATION name])
#
# Builds the cmocka program tests/bin/test_NAME (target test_NAME) and registers it as NAME. DEPENDS
# names what it runs or loads. Tests with the label `threads` also run under ThreadSanitizer, where
# only they and their DEPENDS are built. A test with a CONFIGURATION runs only under `ctest -C name`.
add_custom_target(thread_tests)
function(gpuspan_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "TIMEOUT;CONFIGURATION"
                          "SOURCES;LIBRARIES;DEPENDS;LABELS")
    if(NOT arg_TIMEOUT)
        set(arg_TIMEOUT 600)
    endif()
    add_executable(test_${name} ${arg_SOURCES})
    target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} gpuspan_test_support)
    # cmocka hands every test a state, which few need.
    target_compile_options(test_${name} PRIVATE -Wno-unused-parameter)
    if(arg_DEPENDS)
        add_dependencies(test_${name} ${arg_DEPENDS})
    endif()
    if(threads IN_LIST arg_LABELS)
        add_dependencies(thread_tests test_${name})
    endif()
    add_test(NAME ${name} COMMAND test_${name} CONFIGURATIONS ${arg_CONFIGURATION})
    set_tests_properties(${name} PROPERTIES TIMEOUT ${arg_TIMEOUT} SKIP_RETURN_CODE 77
                         LABELS "${arg_LABELS}")
endfunction()
