#include "cli/diff/request.h"

#include <string.h>
#include <unistd.h>

#include "cli/common/messages.h"
#include "cli/diff/gate.h"
#include "cli/diff/warnings.h"
#include "cli/syntax/syntax.h"

/* A bare 0.05 could mean 5% or 0.05%. */
static bool parse_percentage(const char *text, double *fraction)
{
    char *end;
    *fraction = strtod(text, &end) / 100;
    return end != text && end == text + strspn(text, "0123456789.") && strcmp(end, "%") == 0;
}

bool gs_diff_request_read(struct gs_diff_request *request, const struct gs_arguments *arguments)
{
    static bool (*const views[])(FILE *, const struct gs_diff *) = {
        gs_diff_print_text, gs_diff_print_markdown, gs_diff_print_csv,
        gs_diff_print_json, gs_diff_print_html,     gs_diff_print_markdown};
    const char *limit = gs_value_of(arguments, "fail-above")->text;
    *request = (struct gs_diff_request){.print = views[gs_value_of(arguments, "format")->number],
                                        .has_limit = limit != NULL};
    if (request->print == gs_diff_print_html && isatty(STDOUT_FILENO))
        return gs_refuse(arguments,
                         "--format html writes a page: send it to a file with > changes.html");
    return !limit || parse_percentage(limit, &request->limit) ||
           gs_refuse_value(arguments, "fail-above", "a percentage, such as 5%");
}

int gs_diff_answer(struct gs_diff *diff, const struct gs_diff_request *request)
{
    gs_progress_end();
    if (!gs_comparison_conclude(&diff->comparison) || !gs_diff_add_warnings(diff) ||
        !request->print(stdout, diff)) {
        gs_say("out of memory");
        return GS_EXIT_BAD_INPUT;
    }
    gs_flush_results();
    return request->has_limit ? gs_diff_apply_limit(diff, request->limit) : GS_EXIT_OK;
}
