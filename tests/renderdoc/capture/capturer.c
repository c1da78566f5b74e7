/* capturer FILE device|frames|submits FIRST LAST private|open|replace COMMAND... */
#include <stdlib.h>
#include <string.h>

#include "cli/renderdoc/capture.h"
#include "cli/syntax/syntax.h"

int main(int argc, char **argv)
{
    if (argc < 7)
        return GS_EXIT_BAD_INPUT;
    struct gs_capture_request request = {
        .command = argv + 6,
        .file.replaces = strcmp(argv[5], "replace") == 0,
        .range = {.first = strtoull(argv[3], NULL, 10), .last = strtoull(argv[4], NULL, 10)},
        .opens_port = strcmp(argv[5], "open") == 0,
    };
    if (strcmp(argv[2], "device") != 0)
        request.range.unit =
            strcmp(argv[2], "frames") == 0 ? GS_CAPTURE_FRAMES : GS_CAPTURE_SUBMITS;
    strncat(request.file.path, argv[1], sizeof request.file.path - 1);
    return gs_capture_run(&request) ? GS_EXIT_OK : GS_EXIT_BAD_INPUT;
}
