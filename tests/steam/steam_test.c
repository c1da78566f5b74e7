/* Games as Steam starts them: 32-bit ones, through a launch option, and in a container. The layers
 * are the tarball's, and vkcube is the game. Steam's own programs have stand-ins. */
#include <string.h>
#include <unistd.h>

#include "tests/packages/user.h"
#include "tests/support/command.h"
#include "tests/support/files.h"

#define I386_LIBC GS_I386_PREFIX "/lib/i386-linux-gnu"
#define I386_LIBRARIES GS_I386_PREFIX "/usr/lib/i386-linux-gnu"
#define HOME "home"
#define GAME HOME "/steamapps/common/A Game"
#define HOST_USR "host usr"
#define CONTAINER GS_SOURCE_DIR "/tests/steam/container.sh"

static const char *tree;
static struct gs_user user;

static const char *absolute(const char *path)
{
    return gs_test_format("%s/%s", gs_test_scratch(), path);
}

static void write_script(const char *path, const char *text)
{
    gs_file_write_text(path, gs_test_format("#!/bin/sh\n%s\n", text));
    GS_RUN_OK(.argv = GS_LIST("chmod", "+x", path));
}

static void install_32_bit_game(void)
{
    if (!*GS_I386_PREFIX)
        gs_test_skip("Debian's i386 packages (GPUSPAN_I386_PREFIX)");
    gs_file_write_text(GAME "/lavapipe.json",
                       "{\"file_format_version\": \"1.0.0\", \"ICD\": {\"api_version\": \"1.3.0\","
                       "\"library_path\": \"libvulkan_lvp.so\"}}");
    write_script(GAME "/game 32", "VK_DRIVER_FILES=lavapipe.json exec '" I386_LIBC "/ld-linux.so.2'"
                                  " --library-path '" I386_LIBC ":" I386_LIBRARIES "'"
                                  " '" GS_I386_PREFIX "/usr/bin/vkcube' \"$@\"");
    /* Both outlive it, as a game and its launcher outlive Proton's script. */
    write_script(GAME "/start both", "'./game 32' \"$@\" & vkcube \"$@\" &");
}

static void install_in(const char *folder)
{
    tree = gs_unpack_tarball(folder);
    user.gpuspan = gs_test_format("%s/bin/gpuspan", tree);
    GS_RUN_OK(.argv = GS_LIST("mkdir", "-p", GAME));
}

/* Steam puts its own command line in the place of %command%, and gives the whole to a shell in the
 * game's folder. */
static struct gs_result play(const char *launch_options, const char *game)
{
    const char *mark = strstr(launch_options, "%command%");
    const char *line = gs_test_format("%.*s env -- '" GS_TEST_BIN_DIR
                                      "/reaper' SteamLaunch AppId=480 -- %s --c %d%s",
                                      (int)(mark - launch_options), launch_options, game,
                                      GS_CUBE_DRAWS, mark + strlen("%command%"));
    return GS_RUN_OK(.argv = GS_LIST("sh", "-c", line), .directory = GAME, .display = true,
                     .env = GS_LIST(gs_test_format("HOME=%s", absolute(HOME)),
                                    gs_test_format("PATH=%s/bin:/usr/bin:/bin", tree),
                                    gs_test_format("HOST_USR=%s", absolute(HOST_USR)),
                                    "RUNTIME_EXTRA=" GS_I386_PREFIX));
}

/* For a tree that is not where the loader looks anyway. */
static const char *with_variable(const char *variable)
{
    return gs_test_format("XDG_DATA_DIRS='%s/share' GPUSPAN_OUTPUT=~/game.pftrace %s %%command%%",
                          tree, variable);
}

static void one_variable_traces_a_32_bit_game(void **state)
{
    install_in("my tools");
    install_32_bit_game();
    for (const char *const *variable =
             GS_LIST("GPUSPAN=1", "VK_INSTANCE_LAYERS=VK_LAYER_GPUSPAN_trace");
         *variable; variable++) {
        struct gs_result result = play(with_variable(*variable), "'./game 32'");
        gs_assert_lacks(result.err, "ELF");
        gs_assert_cubes_traced(&user, HOME "/game.pftrace", 1);
        assert_int_equal(unlink(HOME "/game.pftrace"), 0);
    }
}

static void launch_option_traces_both_widths(void **state)
{
    install_in("my tools");
    install_32_bit_game();
    struct gs_result result = play("gpuspan run -o ~/'a game.json' -- %command%", "'./start both'");
    gs_assert_lacks(result.err, "ELF");
    gs_assert_cubes_traced(&user, HOME "/a game.json", 2);
}

static void launch_option_with_a_pattern_serves_each_time(void **state)
{
    install_in("my tools");
    for (size_t count = 1; count <= 2; count++) {
        play("gpuspan run -o ~/game.%p.pftrace -- %command% --width 64", "vkcube");
        const char *const *traces = gs_file_glob(HOME "/game.*");
        assert_int_equal(gs_list_count(traces), count);
        gs_assert_cubes_traced(&user, traces[count - 1], 1);
    }
}

static void assert_both_traced_in_container(void)
{
    install_32_bit_game();
    struct gs_result result = play("LD_DEBUG=files gpuspan run -o ~/game.pftrace -- %command%",
                                   "'" CONTAINER "' './start both'");
    assert_int_equal(gs_count_occurrences(result.err, "calling init: /overrides/lib/"), 2);
    gs_assert_cubes_traced(&user, HOME "/game.pftrace", 2);
}

static void container_sees_the_system_under_another_path(void **state)
{
    install_in(HOST_USR);
    assert_both_traced_in_container();
}

static void container_shares_the_home_folder(void **state)
{
    install_in(HOME "/my tools");
    assert_both_traced_in_container();
}

static void game_runs_where_the_container_hides_the_writer(void **state)
{
    install_in("opt");
    struct gs_result result =
        play(with_variable("VK_INSTANCE_LAYERS=VK_LAYER_GPUSPAN_trace"), "'" CONTAINER "' vkcube");
    assert_int_equal(gs_count_occurrences(result.err, "gpuspan: "), 1);
    gs_assert_contains(result.err, "Vulkan is not traced");
    gs_assert_contains(result.err, gs_test_format("%s/lib/libgpuspan.so.0", tree));
    assert_false(gs_file_exists(HOME "/game.pftrace"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(one_variable_traces_a_32_bit_game),
        GS_TEST_BOTH_STACKS(launch_option_traces_both_widths),
        GS_TEST(launch_option_with_a_pattern_serves_each_time),
        GS_TEST(container_sees_the_system_under_another_path),
        GS_TEST(container_shares_the_home_folder),
        GS_TEST(game_runs_where_the_container_hides_the_writer),
    };
    return GS_RUN_TESTS(tests);
}
