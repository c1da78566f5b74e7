# The order of the members matters: see needs_runtime.c.
add_library(gpuspan_cuda_wrappers STATIC needs_runtime.c wrappers.c
            ${PROJECT_SOURCE_DIR}/base/os/library_linux.c)
add_library(gpuspan::cuda ALIAS gpuspan_cuda_wrappers)
set_target_properties(gpuspan_cuda_wrappers PROPERTIES
                      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# Whatever compiler and flags the program has, it must be able to link this.
target_compile_options(gpuspan_cuda_wrappers PRIVATE -O2 -fno-lto -fno-sanitize=all)
target_link_libraries(gpuspan_cuda_wrappers PRIVATE gpuspan_cuda_headers
                      PUBLIC gpuspan_cuda ${CMAKE_DL_LIBS})

configure_file(../include/gpuspan_cuda.h ${PROJECT_BINARY_DIR}/include/gpuspan_cuda.h COPYONLY)
target_include_directories(gpuspan_cuda_wrappers INTERFACE ${PROJECT_BINARY_DIR}/include)

# The wrappers are always linked, so that they may stand before their callers on the command line.
set(lists ${CMAKE_CURRENT_SOURCE_DIR}/runtime_calls.def ${CMAKE_CURRENT_SOURCE_DIR}/driver_calls.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${lists} transfers.h)
execute_process(COMMAND ${CMAKE_C_COMPILER} -E -P -x c -I${PROJECT_SOURCE_DIR} "-DBY_HAND(s)=s"
                "-DLONE(s,...)=s" "-DPTSZ(s,...)=s s##_ptsz" "-DPTDS(s,...)=s s##_ptds" ${lists}
                OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "[ \n]*([A-Za-z0-9_]+)[ \n]*" ",--wrap=\\1" flags "${symbols}")
string(PREPEND flags --undefined=gpuspan_cuda_begin)
set_target_properties(gpuspan_cuda_wrappers PROPERTIES GPUSPAN_LINKER_FLAGS ${flags})
target_link_options(gpuspan_cuda_wrappers INTERFACE "LINKER:${flags}")

install(TARGETS gpuspan_cuda_wrappers ARCHIVE DESTINATION lib)
install(FILES ../include/gpuspan_cuda.h DESTINATION include)
