#include "cuda/cupti/calls.h"

#include "cuda/code/kernels.h"
#include "cuda/cupti/call_list.h"
#include "cuda/cupti/collect.h"
#include "cuda/cupti/library.h"
#include "cuda/cupti/notes.h"
#include "cuda/pairs/for_cupti.h"
#include "cuda/session.h"

/* The launch that this thread is in. */
static _Thread_local struct gs_cupti_note current;
static _Thread_local bool is_captured;

void gs_cupti_watch_calls(bool is_on)
{
    /* An older CUPTI refuses the calls that it doesn't know. Others watch the loads too. */
    for (CUpti_CallbackId id = 0; id < gs_cupti_call_count; id++) {
        enum gs_cupti_call_kind kind = gs_cupti_calls[id].kind;
        if (is_on ? kind != GS_CUPTI_CALL_UNWATCHED
                  : gs_cupti_gives_work(kind) || kind == GS_CUPTI_CALL_QUERY)
            (void)gs_cupti.cuptiEnableCallback(is_on, gs_cupti.subscriber,
                                               CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
}

void gs_cupti_on_graph_node(void)
{
    is_captured = true;
}

static CUstream stream_of(const struct gs_cupti_call *call, const void *parameters)
{
    CUstream stream = NULL;
    if (call->kind == GS_CUPTI_CALL_LAUNCH_EX) {
        const CUlaunchConfig *config = ((const cuLaunchKernelEx_params *)parameters)->config;
        stream = config ? config->hStream : NULL;
    } else if (call->stream_at) {
        stream = *(const CUstream *)((const char *)parameters + call->stream_at);
    }
    return !stream && call->is_per_thread ? CU_STREAM_PER_THREAD : stream;
}

static const struct gs_named_shader *kernel_of(const struct gs_cupti_call *call,
                                               const CUpti_CallbackData *data)
{
    CUfunction handle = call->kind == GS_CUPTI_CALL_LAUNCH_EX
                            ? ((const cuLaunchKernelEx_params *)data->functionParams)->f
                            : *(const CUfunction *)data->functionParams;
    const struct gs_named_shader *kernel = gs_cuda_recall_kernel(data->context, handle);
    if (kernel || !data->symbolName)
        return kernel;
    return gs_cuda_identify_kernel(data->context, handle, data->symbolName);
}

/* All that is known only now, and on this thread. */
static void note_launch(struct gs_trace *trace, const struct gs_cupti_call *call,
                        const CUpti_CallbackData *data)
{
    current = (struct gs_cupti_note){
        .correlation = data->correlationId,
        .work = call->kind == GS_CUPTI_CALL_GRAPH  ? GS_CUPTI_GRAPH
                : call->kind >= GS_CUPTI_CALL_COPY ? GS_CUPTI_COPY
                                                   : GS_CUPTI_KERNEL,
        .stage = GS_CUPTI_OUTSIDE,
        .frame = gs_writer->frame(trace),
    };
    if (gs_writer->window(trace, current.frame) == GS_WINDOW_OPEN) {
        current.stage = GS_CUPTI_CALLED;
        current.context = data->context;
        current.call = call->name;
        current.submit = gs_writer->number_submits(trace, 1);
        current.labels = gs_cuda_open_ranges(data->context, stream_of(call, data->functionParams));
        current.zone = gs_writer->zone_path();
        current.called_ns = gs_now_ns();
    }
    is_captured = false;
    gs_cupti_note_add(&current);
}

static void end_launch(struct gs_trace *trace, const struct gs_cupti_call *call,
                       const CUpti_CallbackData *data, CUresult result)
{
    if (current.correlation != data->correlationId || current.stage != GS_CUPTI_CALLED)
        return;
    bool is_launched = result == CUDA_SUCCESS && !is_captured;
    bool gets_record = is_launched && call->kind != GS_CUPTI_CALL_UNRECORDED && !gs_cupti_is_taken;
    current.stage = gets_record ? GS_CUPTI_LAUNCHED : GS_CUPTI_NOT_LAUNCHED;
    if (is_launched) {
        struct gs_event span = {
            .category = call->kind == GS_CUPTI_CALL_BLOCKING_COPY ? GS_CATEGORY_CPU_WAIT
                                                                  : GS_CATEGORY_CPU_SUBMIT,
            .name = call->name,
            .start_ns = current.called_ns,
        };
        if (gets_record)
            span.flow_out = gs_submit_flow_id(gs_writer->thread_track(trace), current.submit);
        else
            gs_count_loss(trace, gs_cupti_is_taken ? GS_LOSS_OTHER_TOOL : GS_LOSS_UNSUPPORTED, 1);
        gs_write_call_nonblocking(trace, &span);
        current.context = data->context;
        /* Only now: the launch may be what loads the code. */
        if (current.work == GS_CUPTI_KERNEL)
            current.kernel = kernel_of(call, data);
    }
    gs_cupti_note_add(&current);
}

static bool has_span(enum gs_cupti_call_kind kind)
{
    return kind == GS_CUPTI_CALL_WAIT || kind == GS_CUPTI_CALL_DEVICE_WAIT ||
           kind == GS_CUPTI_CALL_LOAD;
}

static void enter(struct gs_trace *trace, const struct gs_cupti_call *call,
                  const CUpti_CallbackData *data)
{
    if (gs_cupti_gives_work(call->kind))
        note_launch(trace, call, data);
    else if (call->kind == GS_CUPTI_CALL_CONTEXT_END)
        gs_cupti_hand_over();
    else if (has_span(call->kind))
        *data->correlationData = gs_call_start_ns(trace);
}

static void leave(struct gs_trace *trace, const struct gs_cupti_call *call,
                  const CUpti_CallbackData *data)
{
    CUresult result = *(const CUresult *)data->functionReturnValue;
    if (gs_cupti_gives_work(call->kind)) {
        end_launch(trace, call, data, result);
    } else if (call->kind == GS_CUPTI_CALL_PROFILER_START ||
               call->kind == GS_CUPTI_CALL_PROFILER_STOP) {
        gs_writer->set_profiler_range(trace, call->kind == GS_CUPTI_CALL_PROFILER_START);
    } else if (has_span(call->kind)) {
        struct gs_event span = {
            .category =
                call->kind == GS_CUPTI_CALL_LOAD ? GS_CATEGORY_CPU_COMPILE : GS_CATEGORY_CPU_WAIT,
            .name = call->name,
            .start_ns = *data->correlationData,
        };
        gs_write_call_nonblocking(trace, &span);
    }
    if (result != CUDA_SUCCESS)
        gs_cupti_on_error(data->context, result);
    else if (call->kind == GS_CUPTI_CALL_DEVICE_WAIT)
        gs_cupti_hand_over();
}

bool gs_cupti_on_call(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    if (id >= gs_cupti_call_count || gs_cupti_calls[id].kind == GS_CUPTI_CALL_UNWATCHED ||
        !gs_cuda_has_activity_records)
        return false;
    struct gs_trace *trace = gs_session_trace();
    if (trace && data->callbackSite == CUPTI_API_ENTER)
        enter(trace, &gs_cupti_calls[id], data);
    else if (trace)
        leave(trace, &gs_cupti_calls[id], data);
    return gs_cupti_gives_work(gs_cupti_calls[id].kind);
}
