gpuspan_add_test(layer_parts SOURCES parts_test.c
                 ${PROJECT_SOURCE_DIR}/layer/collect/gpu_clock.c
                 ${PROJECT_SOURCE_DIR}/layer/collect/labels.c
                 ${PROJECT_SOURCE_DIR}/layer/submit/result_memory.c
                 LIBRARIES gpuspan_core gpuspan_vulkan_headers)
