/* Holds our lists of calls and errors against the toolkit's headers. */
#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "cuda/common/session.h"
#include "cuda/cupti/call_list.h"
#include "cuda/link/call.h"
#include "tests/support/command.h"
#include "tests/support/files.h"

/* Calls that have a stream, or a name that speaks of work, but are neither timed nor counted.
 * Patterns lack the "cu" or "cuda". */
static const struct {
    const char *patterns;
    const char *reason;
} exempt[] = {
    {"LaunchHostFunc* StreamAddCallback*", "it runs on the CPU, while the stream is idle"},
    {"EventRecord* StreamWaitEvent* StreamWaitValue* StreamWriteValue* StreamBatchMemOp* "
     "SignalExternalSemaphoresAsync* WaitExternalSemaphoresAsync*",
     "it only waits or signals"},
    {"GraphicsMapResources* GraphicsUnmapResources* GLMapBufferObject* GLUnmapBufferObject* "
     "EGLStream*",
     "it waits for the other API, whose time that is"},
    {"MemAllocAsync* MemAllocFromPoolAsync* MemFreeAsync* MallocAsync* MallocFromPoolAsync* "
     "FreeAsync* "
     "MemMapArrayAsync* MemDiscardBatchAsync* StreamAttachMemAsync*",
     "it changes what is mapped, and moves no data"},
    {"GraphUpload* GraphAdd*Node* Graph*NodeGetParams* Graph*NodeSetParams* GraphInstantiate*",
     "it prepares a graph, whose work is timed at its launch"},
    {"Stream*Capture* Stream*Recapture* StreamIsCapturing* StreamCreate* *CtxStreamCreate "
     "StreamDestroy* "
     "StreamGet* StreamSetAttribute* StreamCopyAttributes* Occupancy*",
     "it puts nothing on the stream"},
};

static const struct {
    const char *symbol;
    enum gpuspan_cuda_kind kind;
} wrapped[] = {
#define LONE(symbol, name, kind, ...) {#symbol, GPUSPAN_CUDA_##kind},
#define PTSZ(symbol, name, kind, ...) \
    {#symbol, GPUSPAN_CUDA_##kind}, {#symbol "_ptsz", GPUSPAN_CUDA_##kind},
#define PTDS(symbol, name, kind, ...) \
    {#symbol, GPUSPAN_CUDA_##kind}, {#symbol "_ptds", GPUSPAN_CUDA_##kind},
#define BY_HAND(symbol)
#include "cuda/link/driver_calls.def"
#include "cuda/link/runtime_calls.def"
};

/* With the names that a program's calls get. The other APIs' headers need not be installed. */
static const char *preprocess(const char *definition)
{
    GS_RUN_OK(.argv = GS_LIST(
                  "sh", "-ec",
                  "mkdir -p GL EGL vdpau; touch GL/gl.h EGL/egl.h EGL/eglext.h vdpau/vdpau.h"));
    const char *source = "";
    for (const char *const *header =
             GS_LIST("cuda", "cudaGL", "cudaEGL", "cudaVDPAU", "cuda_runtime_api",
                     "cuda_gl_interop", "cuda_egl_interop", "cuda_vdpau_interop");
         *header; header++)
        source = gs_test_format("%s#include <%s.h>\n", source, *header);
    gs_file_write_text("all.c", source);
    return GS_RUN_OK(.argv = GS_LIST("cc", "-E", "-P", "-I.", "-isystem", GS_CUDA_INCLUDE_DIR,
                                     definition, "all.c"))
        .out;
}

static bool has_any(const char *text, const char *const *words)
{
    while (*words && !strstr(text, *words))
        words++;
    return *words != NULL;
}

static bool is_exempt(const char *symbol)
{
    const char *name = symbol + (strncmp(symbol, "cuda", 4) == 0 ? 4 : 2);
    for (size_t i = 0; i < GS_COUNT_OF(exempt); i++) {
        for (const char *at = exempt[i].patterns; *at; at += strspn(at, " ")) {
            size_t length = strcspn(at, " ");
            if (fnmatch(gs_test_format("%.*s", (int)length, at), name, 0) == 0)
                return true;
            at += length;
        }
    }
    return false;
}

/* Fails on all the calls that may put work on the GPU and that `is_handled` does not know. */
static void assert_all_handled(bool (*is_handled)(const char *symbol, bool must_be_work))
{
    const char *missing = "";
    size_t count = 0;
    for (const char *const *definition =
             GS_LIST("-DGS_LEGACY_STREAM", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM");
         *definition; definition++) {
        const char *text = preprocess(*definition);
        for (const char *at = text; (at = strstr(at, " cu")) != NULL;) {
            const char *start = ++at;
            while (isalnum((unsigned char)*at) || *at == '_')
                at++;
            const char *list = at + strspn(at, " ");
            if (*list != '(')
                continue;
            const char *symbol = gs_test_format("%.*s", (int)(at - start), start);
            const char *parameters = gs_test_format("%.*s", (int)strcspn(list, ")"), list);
            bool may_be_work =
                has_any(symbol,
                        GS_LIST("Memcpy", "Memset", "Launch", "Prefetch", "MapBufferObject")) ||
                has_any(parameters, GS_LIST("CUstream ", "cudaStream_t ", "CUlaunchConfig ",
                                            "cudaLaunchConfig_t "));
            if (!may_be_work || is_exempt(symbol))
                continue;
            count++;
            if (!is_handled(symbol, !has_any(symbol, GS_LIST("StreamSynchronize", "StreamQuery"))))
                missing = gs_test_format("%s %s", missing, symbol);
        }
    }
    assert_string_equal(missing, "");
    assert_true(count > 100);
}

static bool is_wrapped(const char *symbol, bool must_be_work)
{
    for (size_t i = 0; i < GS_COUNT_OF(wrapped); i++) {
        enum gpuspan_cuda_kind kind = wrapped[i].kind;
        if (strcmp(wrapped[i].symbol, symbol) == 0)
            return must_be_work ==
                   (kind <= GPUSPAN_CUDA_COPY || kind == GPUSPAN_CUDA_BLOCKING_COPY ||
                    kind == GPUSPAN_CUDA_UNTIMED);
    }
    return false;
}

static void each_call_with_work_is_wrapped_or_exempt(void **state)
{
    assert_all_handled(is_wrapped);
}

/* The runtime's calls come through the driver's. A call that CUPTI has no id for can't be watched.
 */
static bool is_watched(const char *symbol, bool must_be_work)
{
    if (strncmp(symbol, "cuda", 4) == 0)
        return true;
    const char *ids = gs_file_read(GS_CUPTI_INCLUDE_DIR "/cupti_driver_cbid.h", NULL);
    const char *row = strstr(ids, gs_test_format("CUPTI_DRIVER_TRACE_CBID_%s ", symbol));
    if (!row)
        return fnmatch("cuFabricCpyBatchAsync*", symbol, 0) == 0;
    size_t id = strtoul(strchr(row, '=') + 1, NULL, 10);
    return id < gs_cupti_call_count && gs_cupti_calls[id].kind != GS_CUPTI_CALL_UNWATCHED &&
           gs_cupti_gives_work(gs_cupti_calls[id].kind) == must_be_work;
}

static void each_call_with_work_is_watched_through_cupti_or_exempt(void **state)
{
    assert_all_handled(is_watched);
}

/* The words of the comment that ends at `end`, with one space between each two. */
static const char *comment_before(const char *header, const char *end)
{
    const char *at = end;
    while (at > header && strncmp(at, "/**", 3) != 0)
        at--;
    char *words = gs_test_alloc((size_t)(end - at) + 1);
    for (char *to = words; at < end; at++) {
        if (!strchr(" *\r\n", *at))
            *to++ = *at;
        else if (to > words && to[-1] != ' ')
            *to++ = ' ';
    }
    return words;
}

static void the_fatal_errors_are_those_of_the_header(void **state)
{
    const char *header = gs_file_read(GS_CUDA_INCLUDE_DIR "/cuda.h", NULL);
    const char *end = strstr(header, "} CUresult;");
    const char *wrong = "";
    size_t count = 0;
    for (const char *at = strstr(header, "enum cudaError_enum");
         (at = strstr(at + 1, "\n    CUDA_ERROR_")) && at < end;) {
        int code = (int)strtol(strchr(at, '=') + 1, NULL, 10);
        bool is_fatal =
            has_any(comment_before(header, at), GS_LIST("terminated and relaunched",
                                                        "cannot be used anymore", "uncorrectable"));
        count += is_fatal;
        if (is_fatal != gs_cuda_is_fatal(code))
            wrong = gs_test_format("%s %d", wrong, code);
    }
    assert_string_equal(wrong, "");
    assert_true(count >= 12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(each_call_with_work_is_wrapped_or_exempt),
        GS_TEST(each_call_with_work_is_watched_through_cupti_or_exempt),
        GS_TEST(the_fatal_errors_are_those_of_the_header),
    };
    return GS_RUN_TESTS(tests);
}
