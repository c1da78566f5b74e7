pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(gpuspan_reader STATIC ${sources})
target_link_libraries(gpuspan_reader PUBLIC gpuspan_core PRIVATE PkgConfig::ZLIB)
# After inlining, GCC objects to comparing a record's name that it knows with another name.
target_compile_options(gpuspan_reader PRIVATE -Wno-string-compare)
