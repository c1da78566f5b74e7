add_library(gpuspan_test_user STATIC EXCLUDE_FROM_ALL user.c)
target_link_libraries(gpuspan_test_user PUBLIC gpuspan_test_interfaces)
add_dependencies(gpuspan_test_user reach_linked)

# The tests build it as a project of its own; this is for the linter.
add_executable(consumer EXCLUDE_FROM_ALL consumer/consumer.c)
target_link_libraries(consumer PRIVATE gpuspan::gpuspan)

# These need what scripts/package makes, so only `scripts/package --test` builds and runs them.
add_custom_target(package_tests)
function(gpuspan_add_package_test name)
    gpuspan_add_test(${name} SOURCES ${name}_test.c LIBRARIES gpuspan_test_user CONFIGURATION packages
                     LABELS packages ${ARGN})
    set_target_properties(test_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
    add_dependencies(package_tests test_${name})
endfunction()

gpuspan_add_package_test(fetch_content)
gpuspan_add_package_test(deb)
gpuspan_add_package_test(tarball)
target_link_libraries(test_tarball PRIVATE gpuspan_vulkan_headers)
