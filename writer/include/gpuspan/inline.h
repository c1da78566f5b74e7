/* The inline half of gpuspan.h, which keeps a call to one branch while tracing is off. Programs
 * carry this code, so what it calls can never change. Use none of it by name. */
#ifndef GPUSPAN_INLINE_H
#define GPUSPAN_INLINE_H

#ifdef __cplusplus
#define GPUSPAN_DETAIL_NULL nullptr
#else
#define GPUSPAN_DETAIL_NULL NULL
#endif

#ifdef GPUSPAN_COMPILE_OUT

#define GPUSPAN_DETAIL_IF_ON(condition, call, otherwise) (otherwise)
#define GPUSPAN_DETAIL_SCOPE(serial, trace, name, category) \
    (void)sizeof(trace), (void)sizeof(gpuspan_intern(name, category))

GPUSPAN_INLINE bool gpuspan_is_on(void)
{
    return false;
}

#else

typedef enum gpuspan_detail_part {
    GPUSPAN_DETAIL_BEGIN,
    GPUSPAN_DETAIL_STEP,
    GPUSPAN_DETAIL_END
} gpuspan_detail_part;

/* It is 0 only once the library has found that nothing wants events. */
GPUSPAN_API extern unsigned gpuspan_detail_listeners;

GPUSPAN_API bool gpuspan_detail_has_listeners(void);
GPUSPAN_API gpuspan_zone gpuspan_detail_begin(gpuspan_trace trace, gpuspan_name name,
                                              const gpuspan_arg *args, size_t count);
GPUSPAN_API void gpuspan_detail_end(gpuspan_zone zone, const gpuspan_arg *args, size_t count);
GPUSPAN_API void gpuspan_detail_instant(gpuspan_trace trace, gpuspan_name name, gpuspan_scope scope,
                                        const gpuspan_arg *args, size_t count);
GPUSPAN_API void gpuspan_detail_counter(gpuspan_trace trace, gpuspan_name name, double value);
GPUSPAN_API void gpuspan_detail_async(gpuspan_trace trace, gpuspan_detail_part part,
                                      gpuspan_name name, uint64_t id, gpuspan_name step,
                                      const gpuspan_arg *args, size_t count);
GPUSPAN_API void gpuspan_detail_add_span(gpuspan_trace trace, gpuspan_track track,
                                         gpuspan_name name, gpuspan_span span,
                                         const gpuspan_arg *args, size_t count);

GPUSPAN_INLINE bool gpuspan_detail_may_be_on(void)
{
    return __builtin_expect(__atomic_load_n(&gpuspan_detail_listeners, __ATOMIC_RELAXED) != 0, 0);
}

GPUSPAN_INLINE bool gpuspan_is_on(void)
{
    return gpuspan_detail_may_be_on() && gpuspan_detail_has_listeners();
}

GPUSPAN_INLINE gpuspan_zone gpuspan_detail_enter(gpuspan_trace trace, gpuspan_name *known,
                                                 const char *name, const char *category)
{
    if (!gpuspan_detail_may_be_on())
        return 0;
    gpuspan_name interned = __atomic_load_n(known, __ATOMIC_ACQUIRE);
    if (!interned) {
        interned = gpuspan_intern(name, category);
        __atomic_store_n(known, interned, __ATOMIC_RELEASE);
    }
    return gpuspan_detail_begin(trace, interned, GPUSPAN_DETAIL_NULL, 0);
}

GPUSPAN_INLINE void gpuspan_detail_leave(const gpuspan_zone *zone)
{
    gpuspan_end(*zone);
}

#define GPUSPAN_DETAIL_IF_ON(condition, call, otherwise) ((condition) ? (call) : (otherwise))
#define GPUSPAN_DETAIL_SCOPE(serial, trace, name, category) \
    GPUSPAN_DETAIL_NUMBERED_SCOPE(serial, trace, name, category)
#define GPUSPAN_DETAIL_NUMBERED_SCOPE(serial, trace, name, category) \
    static gpuspan_name gpuspan_name_##serial;                       \
    __attribute__((cleanup(gpuspan_detail_leave), unused))           \
    const gpuspan_zone gpuspan_zone_##serial =                       \
        gpuspan_detail_enter(trace, &gpuspan_name_##serial, name, category)

#endif

#define GPUSPAN_DETAIL_EMIT(call) GPUSPAN_DETAIL_IF_ON(gpuspan_detail_may_be_on(), call, (void)0)

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

GPUSPAN_INLINE gpuspan_zone gpuspan_begin_with(gpuspan_trace trace, gpuspan_name name,
                                               const gpuspan_arg *args, size_t count)
{
    return GPUSPAN_DETAIL_IF_ON(gpuspan_detail_may_be_on(),
                                gpuspan_detail_begin(trace, name, args, count), 0);
}

GPUSPAN_INLINE void gpuspan_end_with(gpuspan_zone zone, const gpuspan_arg *args, size_t count)
{
    GPUSPAN_DETAIL_IF_ON(zone, gpuspan_detail_end(zone, args, count), (void)0);
}

GPUSPAN_INLINE gpuspan_zone gpuspan_begin(gpuspan_trace trace, gpuspan_name name)
{
    return gpuspan_begin_with(trace, name, GPUSPAN_DETAIL_NULL, 0);
}

GPUSPAN_INLINE void gpuspan_end(gpuspan_zone zone)
{
    gpuspan_end_with(zone, GPUSPAN_DETAIL_NULL, 0);
}

GPUSPAN_INLINE void gpuspan_instant(gpuspan_trace trace, gpuspan_name name, gpuspan_scope scope,
                                    const gpuspan_arg *args, size_t count)
{
    GPUSPAN_DETAIL_EMIT(gpuspan_detail_instant(trace, name, scope, args, count));
}

GPUSPAN_INLINE void gpuspan_counter(gpuspan_trace trace, gpuspan_name name, double value)
{
    GPUSPAN_DETAIL_EMIT(gpuspan_detail_counter(trace, name, value));
}

GPUSPAN_INLINE void gpuspan_async_begin(gpuspan_trace trace, gpuspan_name name, uint64_t id,
                                        const gpuspan_arg *args, size_t count)
{
    GPUSPAN_DETAIL_EMIT(gpuspan_detail_async(trace, GPUSPAN_DETAIL_BEGIN, name, id,
                                             GPUSPAN_DETAIL_NULL, args, count));
}

GPUSPAN_INLINE void gpuspan_async_step(gpuspan_trace trace, gpuspan_name name, uint64_t id,
                                       gpuspan_name step, const gpuspan_arg *args, size_t count)
{
    GPUSPAN_DETAIL_EMIT(
        gpuspan_detail_async(trace, GPUSPAN_DETAIL_STEP, name, id, step, args, count));
}

GPUSPAN_INLINE void gpuspan_async_end(gpuspan_trace trace, gpuspan_name name, uint64_t id,
                                      const gpuspan_arg *args, size_t count)
{
    GPUSPAN_DETAIL_EMIT(gpuspan_detail_async(trace, GPUSPAN_DETAIL_END, name, id,
                                             GPUSPAN_DETAIL_NULL, args, count));
}

GPUSPAN_INLINE void gpuspan_add_span(gpuspan_trace trace, gpuspan_track track, gpuspan_name name,
                                     gpuspan_span span, const gpuspan_arg *args, size_t count)
{
    GPUSPAN_DETAIL_EMIT(gpuspan_detail_add_span(trace, track, name, span, args, count));
}

#pragma GCC diagnostic pop

GPUSPAN_INLINE gpuspan_span gpuspan_overlapping(gpuspan_span other, uint64_t offset_ns,
                                                uint64_t duration_ns)
{
    other.start_ns += offset_ns;
    other.end_ns = other.start_ns + duration_ns;
    return other;
}

GPUSPAN_INLINE gpuspan_span gpuspan_after(gpuspan_span other, uint64_t duration_ns)
{
    return gpuspan_overlapping(other, other.end_ns - other.start_ns, duration_ns);
}

#define GPUSPAN_DETAIL_ARG(function, c_type, tag, member)               \
    GPUSPAN_INLINE gpuspan_arg function(const char *name, c_type value) \
    {                                                                   \
        gpuspan_arg arg = {name, tag, {0}};                             \
        arg.value.member = value;                                       \
        return arg;                                                     \
    }

GPUSPAN_DETAIL_ARG(gpuspan_uint, uint64_t, GPUSPAN_TYPE_UINT, as_uint)
GPUSPAN_DETAIL_ARG(gpuspan_int, int64_t, GPUSPAN_TYPE_INT, as_int)
GPUSPAN_DETAIL_ARG(gpuspan_double, double, GPUSPAN_TYPE_DOUBLE, as_double)
GPUSPAN_DETAIL_ARG(gpuspan_bool, bool, GPUSPAN_TYPE_BOOL, as_bool)
GPUSPAN_DETAIL_ARG(gpuspan_text, const char *, GPUSPAN_TYPE_TEXT, as_text)

#endif
