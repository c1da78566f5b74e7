/* Every command that Vulkan's registry calls an action is timed, or is listed here with the reason.
 * TEST_VK_XML names a registry to check besides those that are installed. */
#include <fnmatch.h>
#include <string.h>

#include "base/array.h"
#include "model/vulkan_commands.h"
#include "tests/support/files.h"
#include "tests/support/test.h"

#define NAME_OF(name, ...) "vk" #name,

static const char *const timed[] = {GS_ACTIONS(NAME_OF)};

#define AS_PASS "it begins, divides or ends a pass, which has a span of its own"
#define IN_PASS "it is part of what its pass spends outside its draws"
#define LABEL "it is a label, which lasts as long as the work inside it"
#define MARKER "it writes a marker, and takes no longer than a timestamp would"
#define QUERY "it works on queries, which counts as its batch's time outside commands"
#define SCOPE "it only sets up how the commands after it run"

static const struct {
    const char *pattern; /* of the name, to cover later versions and aliases */
    const char *reason;
} untimed[] = {
    {"vkCmdBeginRenderPass*", AS_PASS},
    {"vkCmdNextSubpass*", AS_PASS},
    {"vkCmdEndRenderPass*", AS_PASS},
    {"vkCmdBeginRendering*", AS_PASS},
    {"vkCmdEndRendering*", AS_PASS},
    {"vkCmdSubpassShadingHUAWEI", IN_PASS},
    {"vkCmdBeginCustomResolveEXT", IN_PASS},
    {"vkCmdDebugMarker*", LABEL},
    {"vkCmd*DebugUtilsLabelEXT", LABEL},
    {"vkCmdWriteTimestamp*", MARKER},
    {"vkCmdWriteBufferMarker*", MARKER},
    {"vkCmdWriteMarkerToMemoryAMD", MARKER},
    {"vkCmdSetCheckpointNV", MARKER},
    {"vkCmdSetPerformance*MarkerINTEL", MARKER},
    {"vkCmdBeginQuery*", QUERY},
    {"vkCmdEndQuery*", QUERY},
    {"vkCmdResetQueryPool", QUERY},
    {"vkCmdCopyQueryPoolResults*", QUERY},
    {"vkCmdWriteAccelerationStructuresProperties*", QUERY},
    {"vkCmdWriteMicromapsPropertiesEXT", QUERY},
    {"vkCmd*GpaS*AMD", QUERY},
    {"vkCmd*ShaderInstrumentationARM", QUERY},
    {"vkCmd*ConditionalRendering*", SCOPE},
    {"vkCmd*VideoCodingKHR", SCOPE},
    {"vkCmdRefreshObjectsKHR", "it is Vulkan SC's, whose loader does not load the layer"},
};

static bool is_accounted_for(const char *command)
{
    for (size_t i = 0; i < GS_COUNT_OF(timed); i++)
        if (strcmp(timed[i], command) == 0)
            return true;
    for (size_t i = 0; i < GS_COUNT_OF(untimed); i++)
        if (fnmatch(untimed[i].pattern, command, 0) == 0)
            return true;
    return false;
}

/* What follows `opening` in the text, up to a quote or a tag. Empty if there is no such. */
static const char *text_after(const char *text, const char *opening)
{
    const char *start = strstr(text, opening);
    if (!start)
        return "";
    start += strlen(opening);
    return gs_test_format("%.*s", (int)strcspn(start, "\"<"), start);
}

/* The registry's actions and their aliases, each between two spaces. */
static const char *list_actions(const char *path)
{
    const char *actions = " ";
    char *commands = strstr(gs_file_read(path, NULL), "<commands");
    assert_non_null(commands);
    char *end = strstr(commands, "</commands>");
    assert_non_null(end);
    *end = '\0';
    for (int of_aliases = 0; of_aliases < 2; of_aliases++) {
        for (const char *at = commands; (at = strstr(at, "<command ")); at++) {
            const char *tag = gs_test_format("%.*s", (int)strcspn(at, ">"), at);
            const char *original = gs_test_format(" %s ", text_after(tag, " alias=\""));
            if (of_aliases && strstr(actions, original))
                actions = gs_test_format("%s%s ", actions, text_after(tag, " name=\""));
            if (!of_aliases && strstr(text_after(tag, " tasks=\""), "action"))
                actions = gs_test_format("%s%s ", actions, text_after(at, "<name>"));
        }
    }
    return actions;
}

static void check_registry(const char *path)
{
    char *actions = gs_test_format("%s", list_actions(path));
    gs_assert_contains(actions, " vkCmdDraw ");
    gs_assert_contains(actions, " vkCmdDrawIndirectCountKHR ");
    const char *missing = "";
    for (char *command; (command = strsep(&actions, " "));)
        if (*command && !is_accounted_for(command))
            missing = gs_test_format("%s %s", missing, command);
    if (*missing)
        gs_test_fail("%s has actions that are neither timed nor listed:%s", path, missing);
}

static void every_action_is_timed_or_has_a_reason(void **state)
{
    check_registry("/usr/share/vulkan/registry/vk.xml");
    if (getenv("TEST_VK_XML"))
        check_registry(getenv("TEST_VK_XML"));
    if (!*GS_NEW_VULKAN_PREFIX)
        gs_test_skip("a Vulkan 1.4 stack");
    check_registry(GS_NEW_VULKAN_PREFIX "/share/vulkan/registry/vk.xml");
}

int main(void)
{
    const struct CMUnitTest tests[] = {GS_TEST(every_action_is_timed_or_has_a_reason)};
    return GS_RUN_TESTS(tests);
}
