add_library(gpuspan_test_interfaces STATIC interfaces.c)
target_link_libraries(gpuspan_test_interfaces PUBLIC gpuspan_test_support)
target_compile_definitions(gpuspan_test_interfaces INTERFACE GS_CMAKE="${CMAKE_COMMAND}"
                           GS_CMAKE_GENERATOR="${CMAKE_GENERATOR}"
                           GS_HAS_CUDA=$<TARGET_EXISTS:gpuspan_cuda>)

gpuspan_add_test(install SOURCES install_test.c LIBRARIES gpuspan_test_interfaces
                 DEPENDS reach_linked reach_rpath LABELS unsanitized)
