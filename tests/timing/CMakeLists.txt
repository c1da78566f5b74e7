gpuspan_add_test(self_time SOURCES self_time_test.c LIBRARIES gpuspan_core)
gpuspan_add_test(device_clock SOURCES device_clock_test.c LIBRARIES gpuspan_core)
