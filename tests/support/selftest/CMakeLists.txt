add_executable(support_probe probe.c)
target_link_libraries(support_probe PRIVATE gpuspan_test_gpu)
add_library(support_leak MODULE leak.c)

gpuspan_add_test(support SOURCES support_test.c DEPENDS support_probe support_leak)
