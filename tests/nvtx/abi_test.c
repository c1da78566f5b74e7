/* Our declaration of NVTX's binary interface, against NVIDIA's. */
#include <nvtx3/nvToolsExt.h>

#include "model/nvtx_abi.h"
#include "tests/support/test.h"

#define SAME_PLACE(ours, our_member, theirs, their_member) \
    assert_int_equal(offsetof(struct ours, our_member), offsetof(theirs, their_member))

static void slots_are_the_same(void **state)
{
    assert_int_equal(GS_NVTX_CORE, NVTX_CB_MODULE_CORE);
    assert_int_equal(GS_NVTX_CUDA, NVTX_CB_MODULE_CUDA);
    assert_int_equal(GS_NVTX_OPENCL, NVTX_CB_MODULE_OPENCL);
    assert_int_equal(GS_NVTX_CUDART, NVTX_CB_MODULE_CUDART);
    assert_int_equal(GS_NVTX_CORE2, NVTX_CB_MODULE_CORE2);
    assert_int_equal(GS_NVTX_SYNC, NVTX_CB_MODULE_SYNC);
    assert_int_equal(gs_nvtx_slot_counts[GS_NVTX_CORE], NVTX_CBID_CORE_SIZE);
    assert_int_equal(gs_nvtx_slot_counts[GS_NVTX_CUDA], NVTX_CBID_CUDA_SIZE);
    assert_int_equal(gs_nvtx_slot_counts[GS_NVTX_OPENCL], NVTX_CBID_OPENCL_SIZE);
    assert_int_equal(gs_nvtx_slot_counts[GS_NVTX_CUDART], NVTX_CBID_CUDART_SIZE);
    assert_int_equal(gs_nvtx_slot_counts[GS_NVTX_CORE2], NVTX_CBID_CORE2_SIZE);
    assert_int_equal(gs_nvtx_slot_counts[GS_NVTX_SYNC], NVTX_CBID_SYNC_SIZE);
    assert_int_equal(GS_NVTX_MARK_EX, NVTX_CBID_CORE_MarkEx);
    assert_int_equal(GS_NVTX_MARK_A, NVTX_CBID_CORE_MarkA);
    assert_int_equal(GS_NVTX_MARK_W, NVTX_CBID_CORE_MarkW);
    assert_int_equal(GS_NVTX_START_EX, NVTX_CBID_CORE_RangeStartEx);
    assert_int_equal(GS_NVTX_START_A, NVTX_CBID_CORE_RangeStartA);
    assert_int_equal(GS_NVTX_START_W, NVTX_CBID_CORE_RangeStartW);
    assert_int_equal(GS_NVTX_END, NVTX_CBID_CORE_RangeEnd);
    assert_int_equal(GS_NVTX_PUSH_EX, NVTX_CBID_CORE_RangePushEx);
    assert_int_equal(GS_NVTX_PUSH_A, NVTX_CBID_CORE_RangePushA);
    assert_int_equal(GS_NVTX_PUSH_W, NVTX_CBID_CORE_RangePushW);
    assert_int_equal(GS_NVTX_POP, NVTX_CBID_CORE_RangePop);
    assert_int_equal(GS_NVTX_NAME_CATEGORY_A, NVTX_CBID_CORE_NameCategoryA);
    assert_int_equal(GS_NVTX_NAME_CATEGORY_W, NVTX_CBID_CORE_NameCategoryW);
    assert_int_equal(GS_NVTX_NAME_THREAD_A, NVTX_CBID_CORE_NameOsThreadA);
    assert_int_equal(GS_NVTX_NAME_THREAD_W, NVTX_CBID_CORE_NameOsThreadW);
    assert_int_equal(GS_NVTX_DOMAIN_MARK, NVTX_CBID_CORE2_DomainMarkEx);
    assert_int_equal(GS_NVTX_DOMAIN_START, NVTX_CBID_CORE2_DomainRangeStartEx);
    assert_int_equal(GS_NVTX_DOMAIN_END, NVTX_CBID_CORE2_DomainRangeEnd);
    assert_int_equal(GS_NVTX_DOMAIN_PUSH, NVTX_CBID_CORE2_DomainRangePushEx);
    assert_int_equal(GS_NVTX_DOMAIN_POP, NVTX_CBID_CORE2_DomainRangePop);
    assert_int_equal(GS_NVTX_DOMAIN_NAME_CATEGORY_A, NVTX_CBID_CORE2_DomainNameCategoryA);
    assert_int_equal(GS_NVTX_DOMAIN_NAME_CATEGORY_W, NVTX_CBID_CORE2_DomainNameCategoryW);
    assert_int_equal(GS_NVTX_DOMAIN_REGISTER_A, NVTX_CBID_CORE2_DomainRegisterStringA);
    assert_int_equal(GS_NVTX_DOMAIN_REGISTER_W, NVTX_CBID_CORE2_DomainRegisterStringW);
    assert_int_equal(GS_NVTX_DOMAIN_CREATE_A, NVTX_CBID_CORE2_DomainCreateA);
    assert_int_equal(GS_NVTX_DOMAIN_CREATE_W, NVTX_CBID_CORE2_DomainCreateW);
}

static void constants_are_the_same(void **state)
{
    assert_int_equal(GS_NVTX_VERSION, NVTX_VERSION);
    assert_int_equal(GS_NVTX_EXPORT_CALLBACKS, NVTX_ETID_CALLBACKS);
    assert_int_equal(GS_NVTX_EXPORT_VERSION, NVTX_ETID_VERSIONINFO);
    assert_int_equal(GS_NVTX_COLOR_ARGB, NVTX_COLOR_ARGB);
    assert_int_equal(GS_NVTX_MESSAGE_ASCII, NVTX_MESSAGE_TYPE_ASCII);
    assert_int_equal(GS_NVTX_MESSAGE_WIDE, NVTX_MESSAGE_TYPE_UNICODE);
    assert_int_equal(GS_NVTX_MESSAGE_REGISTERED, NVTX_MESSAGE_TYPE_REGISTERED);
    assert_int_equal(GS_NVTX_PAYLOAD_UINT64, NVTX_PAYLOAD_TYPE_UNSIGNED_INT64);
    assert_int_equal(GS_NVTX_PAYLOAD_INT64, NVTX_PAYLOAD_TYPE_INT64);
    assert_int_equal(GS_NVTX_PAYLOAD_DOUBLE, NVTX_PAYLOAD_TYPE_DOUBLE);
    assert_int_equal(GS_NVTX_PAYLOAD_UINT32, NVTX_PAYLOAD_TYPE_UNSIGNED_INT32);
    assert_int_equal(GS_NVTX_PAYLOAD_INT32, NVTX_PAYLOAD_TYPE_INT32);
    assert_int_equal(GS_NVTX_PAYLOAD_FLOAT, NVTX_PAYLOAD_TYPE_FLOAT);
}

static void structs_are_the_same(void **state)
{
    assert_int_equal(sizeof(struct gs_nvtx_attributes), sizeof(nvtxEventAttributes_t));
    SAME_PLACE(gs_nvtx_attributes, version, nvtxEventAttributes_t, version);
    SAME_PLACE(gs_nvtx_attributes, size, nvtxEventAttributes_t, size);
    SAME_PLACE(gs_nvtx_attributes, category, nvtxEventAttributes_t, category);
    SAME_PLACE(gs_nvtx_attributes, color_type, nvtxEventAttributes_t, colorType);
    SAME_PLACE(gs_nvtx_attributes, color, nvtxEventAttributes_t, color);
    SAME_PLACE(gs_nvtx_attributes, payload_type, nvtxEventAttributes_t, payloadType);
    SAME_PLACE(gs_nvtx_attributes, payload, nvtxEventAttributes_t, payload);
    SAME_PLACE(gs_nvtx_attributes, message_type, nvtxEventAttributes_t, messageType);
    SAME_PLACE(gs_nvtx_attributes, message, nvtxEventAttributes_t, message);
    assert_int_equal(sizeof(struct gs_nvtx_callbacks), sizeof(NvtxExportTableCallbacks));
    SAME_PLACE(gs_nvtx_callbacks, get_module, NvtxExportTableCallbacks, GetModuleFunctionTable);
    assert_int_equal(sizeof(struct gs_nvtx_version), sizeof(NvtxExportTableVersionInfo));
    SAME_PLACE(gs_nvtx_version, version, NvtxExportTableVersionInfo, version);
    SAME_PLACE(gs_nvtx_version, set_tool_version, NvtxExportTableVersionInfo,
               SetInjectionNvtxVersion);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(slots_are_the_same),
        GS_TEST(constants_are_the_same),
        GS_TEST(structs_are_the_same),
    };
    return GS_RUN_TESTS(tests);
}
