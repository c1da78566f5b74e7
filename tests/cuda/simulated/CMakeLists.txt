# Each library has the real one's name. CUPTI lies apart, so that a test can go without it.
set(folder ${PROJECT_BINARY_DIR}/tests/cuda-simulated)

add_library(sim_cuda_driver SHARED driver/calls.c driver/clock.c driver/context.c driver/cubin.c
            driver/event.c driver/graph.c driver/launch.c driver/memory.c driver/module.c
            driver/pool.c driver/stream.c)
set_target_properties(sim_cuda_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${folder})
target_link_libraries(sim_cuda_driver PUBLIC gpuspan_cuda_headers
                      PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# As in the real driver, --wrap and preloads see none of its own calls.
target_link_options(sim_cuda_driver PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)

set(runtime_sources runtime/device.c runtime/launch.c runtime/memory.c runtime/stream.c)
add_library(sim_cudart_static STATIC ${runtime_sources})
add_library(sim_cudart_shared SHARED ${runtime_sources})
set_target_properties(sim_cudart_shared PROPERTIES OUTPUT_NAME cudart
                      SOVERSION ${CUDAToolkit_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY ${folder})
target_link_options(sim_cudart_shared PRIVATE LINKER:--default-symver)
# The real archive has one object: all of it is linked, and --wrap sees no call within it.
set_target_properties(sim_cudart_static PROPERTIES UNITY_BUILD ON)
foreach(runtime sim_cudart_static sim_cudart_shared)
    target_link_libraries(${runtime} PUBLIC sim_cuda_driver Threads::Threads ${CMAKE_DL_LIBS})
    # The driver's clock_gettime must come before libc's, even if only the runtime calls it.
    target_link_options(${runtime} INTERFACE LINKER:--no-as-needed)
endforeach()

add_library(sim_cupti SHARED cupti/activity.c cupti/callbacks.c)
set_target_properties(sim_cupti PROPERTIES OUTPUT_NAME cupti SOVERSION ${CUDAToolkit_VERSION_MAJOR}
                      LIBRARY_OUTPUT_DIRECTORY ${folder}/cupti)
target_link_libraries(sim_cupti PUBLIC sim_cuda_driver PRIVATE Threads::Threads)
target_link_options(sim_cupti PRIVATE LINKER:-z,nodelete)

foreach(library sim_cuda_driver sim_cudart_static sim_cudart_shared sim_cupti)
    set_target_properties(${library} PROPERTIES C_VISIBILITY_PRESET default)
    # The toolkit's headers declare only one of each pair of twins.
    target_compile_options(${library} PRIVATE -Wno-missing-prototypes -fno-semantic-interposition)
endforeach()

add_library(sim_cuda_truth STATIC truth.c)
target_link_libraries(sim_cuda_truth PUBLIC gpuspan_test_support)

# gpuspan_nvcc_object(VARIABLE file.cu [nvcc option...])
#
# Compiles to VARIABLE.o in this build folder and sets VARIABLE to its path, which may be a source of
# targets here. Link it with stdc++ and a runtime, simulated or real. The simulated driver loads
# its first cubin, which is for sm_90 and not compressed.
function(gpuspan_nvcc_object variable source)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${variable}.o)
    cmake_path(ABSOLUTE_PATH source)
    # A launch stub shares its kernel's handle through a C++ static, whose guard TSan must see.
    if(GPUSPAN_SANITIZE STREQUAL thread)
        list(APPEND ARGN -Xcompiler=-fsanitize=thread)
    endif()
    add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM
        COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -c ${source} -o ${object} -MD -MF ${object}.d
                -arch=sm_90 --no-compress -Xcompiler=-fPIC -I${PROJECT_SOURCE_DIR}
                -I${PROJECT_SOURCE_DIR}/cuda/include ${ARGN})
    set(${variable} ${object} PARENT_SCOPE)
endfunction()

gpuspan_nvcc_object(simulation_kernels selftest/kernels.cu)
add_executable(cuda_simulation_cases selftest/program.c ${simulation_kernels})
target_link_libraries(cuda_simulation_cases PRIVATE sim_cudart_static sim_cupti stdc++)
target_compile_options(cuda_simulation_cases PRIVATE -Wno-unused-parameter)
gpuspan_add_test(cuda_simulation SOURCES selftest/simulation_test.c LIBRARIES sim_cuda_truth
                 DEPENDS cuda_simulation_cases LABELS threads)
