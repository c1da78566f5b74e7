#include "model/launcher.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "model/masking.h"
#include "model/output_path.h"

#define MAX_ATTEMPTS 5

void gs_launcher_name(const struct gs_launcher_key *key, char name[GS_LAUNCHER_NAME_SIZE])
{
    (void)snprintf(name, GS_LAUNCHER_NAME_SIZE, ".gpuspan-%016" PRIx64, key->run_id);
}

static bool read_key(const char *text, struct gs_launcher_key *key)
{
    const size_t digits = GS_HASH_TEXT_SIZE - 1;
    uint64_t *numbers[] = {&key->run_id, &key->client_secret, &key->server_secret};
    bool is_read = text && strlen(text) == 3 * digits;
    for (size_t i = 0; is_read && i < 3; i++) {
        char number[GS_HASH_TEXT_SIZE] = "";
        is_read = gs_hash_parse(memcpy(number, text + i * digits, digits), numbers[i]);
    }
    return is_read;
}

/* `path` is in the folder of parts. */
static void name_sibling(const char *path, const char *name, char sibling[GS_PATH_SIZE])
{
    (void)snprintf(sibling, GS_PATH_SIZE, "%.*s/%s", (int)(strrchr(path, '/') - path), path, name);
}

/* Returns an errno if no true launcher answered. */
static int ask_once(const struct gs_launcher_key *key, const char *path,
                    struct gs_launcher_request *request, struct gs_launcher_reply *reply,
                    struct gs_file files[GS_MAX_PASSED_FILES])
{
    char folder[GS_PATH_SIZE];
    char name[GS_LAUNCHER_NAME_SIZE];
    name_sibling(path, "", folder);
    gs_launcher_name(key, name);
    struct gs_socket server;
    int error = gs_ipc_connect(&server, folder, name, GS_LAUNCHER_TIMEOUT_NS);
    if (error)
        return error;
    request->secret = key->client_secret;
    request->version = GS_LAUNCHER_VERSION;
    request->pid = gs_process_id();
    gs_mask_program_name(request->program, sizeof request->program);
    error = gs_ipc_send(&server, request, sizeof *request, NULL, 0);
    if (!error) {
        error = gs_ipc_receive(&server, reply, sizeof *reply, files);
        if (!error && reply->secret != key->server_secret)
            error = EPERM;
        for (size_t i = 0; error && files && i < GS_MAX_PASSED_FILES; i++)
            gs_file_close(&files[i]);
    }
    gs_ipc_close(&server);
    return error;
}

/* The launcher hangs up on a client that is slow to speak, as a throttled process can be. */
static int ask(const struct gs_launcher_key *key, const char *path,
               struct gs_launcher_request *request, struct gs_launcher_reply *reply,
               struct gs_file files[GS_MAX_PASSED_FILES])
{
    int error = EPIPE;
    for (int i = 0; i < MAX_ATTEMPTS && (error == EPIPE || error == ECONNRESET || error == EPROTO);
         i++)
        error = ask_once(key, path, request, reply, files);
    return error;
}

/* A process on another machine, or one whose launcher was killed, finds the server's name in the
 * folder. Without that, its run is over, and the folder may be a later run's. */
static int check_run(const struct gs_launcher_key *key, const char *path)
{
    char name[GS_LAUNCHER_NAME_SIZE];
    char server[GS_PATH_SIZE];
    gs_launcher_name(key, name);
    name_sibling(path, name, server);
    return gs_path_exists(server) || errno != ENOENT ? 0 : ESRCH;
}

int gs_launcher_get_part(struct gs_launcher_link *link, bool has_history, char path[GS_PATH_SIZE],
                         struct gs_file *file)
{
    *link = (struct gs_launcher_link){0};
    if (!gs_path_names_part(path) ||
        !read_key(gs_trusted_variable(GS_LAUNCHER_VARIABLE), &link->key))
        return 0;
    struct gs_launcher_request request = {.kind = has_history ? GS_REQUEST_PART_WITH_HISTORY
                                                              : GS_REQUEST_PART};
    struct gs_launcher_reply reply = {0};
    struct gs_file files[GS_MAX_PASSED_FILES];
    if (ask(&link->key, path, &request, &reply, files) != 0)
        return check_run(&link->key, path);
    /* A file fails to arrive when the program has used up its descriptors. */
    int error = reply.error ? reply.error : gs_file_is_open(&files[0]) ? 0 : EMFILE;
    if (!error) {
        char wanted[GS_PATH_SIZE];
        name_sibling(memcpy(wanted, path, sizeof wanted), reply.file_name, path);
        *file = files[0];
        link->is_linked = true;
        link->part = reply.part;
        link->journal = gs_shared_memory_map(&files[1], gs_journal_size(has_history));
    }
    gs_file_close(&files[1]);
    return error;
}

int gs_launcher_reopen(const struct gs_launcher_link *link, const char *path, struct gs_file *file)
{
    struct gs_launcher_request request = {.kind = GS_REQUEST_REOPEN, .part = link->part};
    struct gs_launcher_reply reply = {0};
    struct gs_file files[GS_MAX_PASSED_FILES];
    int error = ask(&link->key, path, &request, &reply, files);
    if (error || reply.error)
        return error ? error : reply.error;
    *file = files[0];
    return gs_file_is_open(file) ? 0 : EMFILE;
}

void gs_launcher_report_failure(const char *reason)
{
    struct gs_launcher_key key;
    const char *path = gs_trusted_variable("GPUSPAN_OUTPUT");
    const char *text = gs_trusted_variable(GS_LAUNCHER_VARIABLE);
    /* A process that has lost its environment finds the key with the launcher itself. */
    char published[64];
    if (!path &&
        gs_ipc_read_published(gs_find_ancestor(GS_LAUNCHER_PROGRAM), published, sizeof published)) {
        path = "/";
        text = published;
    } else if (!path || !gs_path_names_part(path)) {
        return;
    }
    if (!read_key(text, &key))
        return;
    struct gs_launcher_request request = {.kind = GS_REQUEST_REPORT_FAILURE};
    (void)snprintf(request.reason, sizeof request.reason, "%s", reason);
    ask(&key, path, &request, &(struct gs_launcher_reply){0}, NULL);
}
