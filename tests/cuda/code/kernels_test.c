/* Which code a handle stands for, given the callbacks that CUPTI would make. */
#include <cupti.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/hash.h"
#include "cuda/code/index.h"
#include "cuda/code/kernels.h"
#include "cuda/common/session.h"
#include "cuda/cupti/modules.h"
#include "tests/cuda/code/made_cubin.h"
#include "tests/support/test.h"

#define BY_NAME NULL

static _Thread_local CUcontext context;
static void *libstdcxx_at_start;

static void *new_handle(void)
{
    static _Atomic uintptr_t last = 0x7f0000000000;
    return (void *)atomic_fetch_add(&last, 64);
}

/* As CUPTI does, only if it is enabled. */
static void deliver(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    for (size_t i = 0; i < gs_cupti_module_callback_count; i++)
        if (gs_cupti_module_callbacks[i].domain == domain && gs_cupti_module_callbacks[i].id == id)
            gs_cupti_on_module_callback(domain, id, data);
}

static void resource(CUpti_CallbackId id, uint32_t module_id, struct gs_cubin cubin)
{
    CUpti_ModuleResourceData module = {module_id, cubin.size, cubin.bytes};
    deliver(CUPTI_CB_DOMAIN_RESOURCE, id,
            &(CUpti_ResourceData){.context = context, .resourceDescriptor = &module});
}

/* Returns the module's id. */
static uint32_t load(struct gs_cubin cubin)
{
    static _Atomic uint32_t last;
    uint32_t id = ++last;
    resource(CUPTI_CBID_RESOURCE_MODULE_LOADED, id, cubin);
    return id;
}

/* A call during which `cubin`, if given, is loaded. */
static uint32_t call(CUpti_CallbackId id, const void *parameters, const struct gs_cubin *cubin)
{
    CUresult status = CUDA_SUCCESS;
    CUpti_CallbackData data = {
        .callbackSite = CUPTI_API_ENTER, .functionParams = parameters, .context = context};
    deliver(CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
    uint32_t module_id = cubin ? load(*cubin) : 0;
    data.callbackSite = CUPTI_API_EXIT;
    data.functionReturnValue = &status;
    deliver(CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
    return module_id;
}

#define CALL(function, cubin, ...) \
    call(CUPTI_DRIVER_TRACE_CBID_##function, &(function##_params){__VA_ARGS__}, cubin)

static struct gs_cubin variant(const char *code)
{
    return gs_make_cubin("k", code, 1);
}

struct module {
    CUmodule handle;
    CUfunction function;
    uint32_t id;
};

static struct module load_module_as(struct module module, struct gs_cubin cubin)
{
    module.id = CALL(cuModuleLoadData, &cubin, &module.handle, cubin.bytes);
    CALL(cuModuleGetFunction, NULL, &module.function, module.handle, "k");
    return module;
}

static struct module load_module(struct gs_cubin cubin)
{
    return load_module_as((struct module){new_handle(), new_handle(), 0}, cubin);
}

static void unload_module(struct module module)
{
    CALL(cuModuleUnload, NULL, module.handle);
    resource(CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING, module.id, (struct gs_cubin){0});
}

/* Its code is not loaded yet. */
static CUkernel lazy_kernel(CUlibrary library)
{
    CUkernel kernel = new_handle();
    CALL(cuLibraryLoadData, NULL, .library = &library);
    CALL(cuLibraryGetKernel, NULL, &kernel, library, "k");
    return kernel;
}

/* Whether a launch of "k" is given the hash of this code. */
static bool runs(const void *handle, const char *code)
{
    const struct gs_named_shader *kernel = gs_cuda_cached_kernel(context, handle);
    if (!kernel)
        kernel = gs_cuda_identify_kernel(context, handle, "k");
    const char *hashed = code ? code : "k";
    return strcmp(kernel->shader.hash_of, code ? "machine-code" : "name") == 0 &&
           kernel->shader.stage_hashes[GS_STAGE_COMPUTE] == gs_hash(hashed, strlen(hashed));
}

static void hash_has_the_documented_bytes(void **state)
{
    context = new_handle();
    load(gs_make_cubin("_Z5scalePf", "code", 1));
    const struct gs_shader *shader = &gs_cuda_identify_kernel(context, NULL, "_Z5scalePf")->shader;
    assert_int_equal(shader->stage_hashes[GS_STAGE_COMPUTE], 0x04939d9a1b2db88e);
    assert_int_equal(shader->hash, 0x90d6c65bc3fc3bc1);
}

static void names_are_demangled_if_they_are_mangled(void **state)
{
    const char *huge = gs_test_format("_Z2000%02000dv", 0);
    const char *const names[][2] = {{"_ZN2ns4fillILi4EEEvPi", "void ns::fill<4>(int*)"},
                                    {"f", "f"},
                                    {"_Z99cut", "_Z99cut"},
                                    {huge, huge}};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_string_equal(gs_cuda_identify_kernel(NULL, NULL, names[i][0])->name, names[i][1]);
    assert_null(gs_cuda_identify_kernel(NULL, NULL, NULL));
}

/* It would stand in for the one that the program brings later. UBSan's runtime brings one now. */
static void the_program_does_not_see_our_libstdcxx(void **state)
{
    assert_ptr_equal(dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD), libstdcxx_at_start);
}

static void variants_of_one_name_have_their_own_hashes(void **state)
{
    context = new_handle();
    struct module first = load_module(variant("first"));
    assert_true(runs(new_handle(), "first"));
    assert_true(runs(NULL, "first"));
    struct module second = load_module(variant("second"));
    assert_null(gs_cuda_cached_kernel(context, first.function));
    assert_true(runs(first.function, "first"));
    assert_true(runs(second.function, "second"));
    assert_non_null(gs_cuda_cached_kernel(context, first.function));
    assert_true(runs(new_handle(), BY_NAME));
    assert_true(runs(NULL, BY_NAME));
}

static void copies_of_one_cubin_are_no_variants(void **state)
{
    context = new_handle();
    load_module(variant("same"));
    load_module(variant("same"));
    assert_true(runs(new_handle(), "same"));
    assert_true(runs(NULL, "same"));
}

static void handles_may_be_given_out_again(void **state)
{
    context = new_handle();
    struct module module = load_module(variant("old"));
    assert_true(runs(module.function, "old"));
    unload_module(module);
    assert_true(runs(NULL, "old"));
    load_module_as(module, variant("new"));
    assert_true(runs(module.function, "new"));
    assert_true(runs(new_handle(), "new"));
    /* A late record may be of either. */
    assert_true(runs(NULL, BY_NAME));
}

static void a_context_takes_its_code_with_it(void **state)
{
    context = new_handle();
    struct module module = load_module(variant("old"));
    CUkernel kernel = lazy_kernel(new_handle());
    assert_true(runs(module.function, "old"));
    resource(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, 0, (struct gs_cubin){0});
    assert_int_equal(gs_cuda_origin_of(module.function), GS_CUDA_NO_ORIGIN);
    assert_int_not_equal(gs_cuda_origin_of(kernel), GS_CUDA_NO_ORIGIN);
    load(variant("new"));
    assert_true(runs(module.function, "new"));
}

static void a_library_is_loaded_by_its_first_launch_in_each_context(void **state)
{
    CUkernel first = lazy_kernel(new_handle());
    CUkernel second = lazy_kernel(new_handle());
    for (int architecture = 80; architecture <= 90; architecture += 10) {
        context = new_handle();
        const char *codes[] = {gs_test_format("first %d", architecture),
                               gs_test_format("second %d", architecture)};
        load(variant(codes[0]));
        assert_true(runs(first, codes[0]));
        load(variant(codes[1]));
        assert_true(runs(second, codes[1]));
        gs_cuda_forget_handles();
        assert_true(runs(first, codes[0]));
    }
}

static void a_library_is_loaded_by_the_call_that_needs_it(void **state)
{
    context = new_handle();
    struct gs_cubin cubins[] = {variant("a"), variant("b"), variant("c")};
    CUlibrary library = new_handle();
    CUkernel kernels[] = {lazy_kernel(library), lazy_kernel(new_handle()),
                          lazy_kernel(new_handle())};
    CUfunction functions[] = {new_handle(), new_handle()};
    CUmodule module = new_handle();
    CALL(cuLibraryGetModule, &cubins[0], &module, library);
    CALL(cuModuleGetFunction, NULL, &functions[0], module, "k");
    CALL(cuKernelGetFunction, &cubins[1], &functions[1], kernels[1]);
    CALL(cuKernelSetAttribute, &cubins[2], .kernel = kernels[2]);
    assert_true(runs(kernels[2], "c"));
    assert_true(runs(functions[1], "b"));
    assert_true(runs(functions[0], "a"));
    assert_true(runs(kernels[0], "a"));
}

static void in_doubt_the_name_is_hashed(void **state)
{
    context = new_handle();
    assert_true(runs(new_handle(), BY_NAME));
    load(variant("one"));
    assert_true(runs(load_module((struct gs_cubin){"not a cubin", 11}).function, BY_NAME));
    CUkernel kernel = lazy_kernel(new_handle());
    load(variant("other"));
    assert_true(runs(kernel, BY_NAME));
}

struct tuner {
    CUcontext context;
    const char *code;
    struct gs_cubin cubin;
    size_t wrong;
    pthread_t thread;
};

static void *tune(void *argument)
{
    struct tuner *tuner = argument;
    context = tuner->context;
    for (int i = 0; i < 3000; i++) {
        struct module module = load_module(tuner->cubin);
        tuner->wrong += !runs(module.function, tuner->code);
        unload_module(module);
    }
    return NULL;
}

static void threads_tune_one_kernel_while_another_forks(void **state)
{
    context = new_handle();
    struct module module = load_module(variant("main"));
    struct tuner tuners[] = {{context, "a", .cubin = variant("a")},
                             {context, "b", .cubin = variant("b")}};
    for (size_t i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&tuners[i].thread, NULL, tune, &tuners[i]), 0);
    int failures = 0;
    for (int i = 0; i < 10; i++) {
        int status = -1;
        pid_t child = fork();
        if (child == 0) {
            alarm(60);
            unload_module(module);
            _exit(0);
        }
        waitpid(child, &status, 0);
        failures += status != 0;
    }
    for (size_t i = 0; i < 2; i++)
        pthread_join(tuners[i].thread, NULL);
    assert_int_equal(failures, 0);
    assert_int_equal(tuners[0].wrong + tuners[1].wrong, 0);
}

/* It has one thread, and is slow under ThreadSanitizer. */
#ifndef __SANITIZE_THREAD__
/* The index never recovers from this, so it comes last. */
static void a_full_index_gives_no_wrong_hash(void **state)
{
    enum {
        FUNCTIONS = 50000,
        LOADS = GS_CUDA_INDEX_MAX_BYTES / FUNCTIONS / 16,
    };
    context = new_handle();
    struct module first = load_module(variant("first"));
    struct gs_cubin large = gs_make_cubin("k", "large", FUNCTIONS);
    /* What is unloaded makes room. */
    for (int i = 0; i < LOADS; i++) {
        struct module module = load_module(large);
        assert_true(runs(module.function, "large"));
        unload_module(module);
    }
    int loads = 0;
    while (loads < LOADS && runs(load_module(large).function, "large"))
        loads++;
    assert_in_range(loads, 10, LOADS - 1);
    assert_true(runs(first.function, "first"));

    context = new_handle();
    load(variant("listed"));
    load(large);
    assert_true(runs(new_handle(), BY_NAME));
    assert_true(runs(NULL, BY_NAME));
}
#endif

int main(void)
{
    libstdcxx_at_start = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
    gs_session_stop(); /* no trace, and so no dumps */
    gs_cuda_kernels_start();
    const struct CMUnitTest tests[] = {
        GS_TEST(hash_has_the_documented_bytes),
        GS_TEST(names_are_demangled_if_they_are_mangled),
        GS_TEST(the_program_does_not_see_our_libstdcxx),
        GS_TEST(variants_of_one_name_have_their_own_hashes),
        GS_TEST(copies_of_one_cubin_are_no_variants),
        GS_TEST(handles_may_be_given_out_again),
        GS_TEST(a_context_takes_its_code_with_it),
        GS_TEST(a_library_is_loaded_by_its_first_launch_in_each_context),
        GS_TEST(a_library_is_loaded_by_the_call_that_needs_it),
        GS_TEST(in_doubt_the_name_is_hashed),
        GS_TEST(threads_tune_one_kernel_while_another_forks),
#ifndef __SANITIZE_THREAD__
        GS_TEST(a_full_index_gives_no_wrong_hash),
#endif
    };
    return GS_RUN_TESTS(tests);
}
