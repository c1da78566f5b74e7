set(cubins "")
function(add_cubin name source)
    set(cubin ${CMAKE_CURRENT_BINARY_DIR}/${name}.cubin)
    add_custom_command(OUTPUT ${cubin} DEPENDS ${source} VERBATIM
        COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -cubin -arch=sm_90 ${source} -o ${cubin} ${ARGN})
    set(cubins ${cubins} ${cubin} PARENT_SCOPE)
endfunction()

set(source ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu)
configure_file(kernels.cu elsewhere/renamed.cu COPYONLY)
add_cubin(plain ${source})
add_cubin(moved ${CMAKE_CURRENT_BINARY_DIR}/elsewhere/renamed.cu -lineinfo)
add_cubin(edited ${source} -DFACTOR=9)
add_cubin(new_neighbour ${source} -DHAS_EDITED_NEIGHBOUR)
add_custom_target(test_cubins DEPENDS ${cubins})

set(code_sources code/cubin.c code/index.c code/kernels.c common/session.c
    cupti/modules.c)
list(TRANSFORM code_sources PREPEND ${PROJECT_SOURCE_DIR}/cuda/)
add_library(gpuspan_test_cuda_code OBJECT ${code_sources} made_cubin.c)
target_link_libraries(gpuspan_test_cuda_code PUBLIC gpuspan_front_end gpuspan_cuda_headers
                      gpuspan_test_support gpuspan ${CMAKE_DL_LIBS})

gpuspan_add_test(cuda_cubins SOURCES cubin_test.c LIBRARIES gpuspan_test_cuda_code
                 DEPENDS test_cubins)
target_compile_definitions(test_cuda_cubins PRIVATE GS_CUBIN_DIR="${CMAKE_CURRENT_BINARY_DIR}")
gpuspan_add_test(cuda_kernels SOURCES kernels_test.c LIBRARIES gpuspan_test_cuda_code
                 LABELS threads)
