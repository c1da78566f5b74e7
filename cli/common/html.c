#include "cli/common/html.h"

/* Made by cli/page/embed.cmake. */
extern const unsigned char gs_page_source[];

void gs_html_begin_page(FILE *out)
{
    fputs((const char *)gs_page_source, out);
}

void gs_html_end_page(FILE *out)
{
    fputs("<template id=\"data-end\"></template>\n</body>\n</html>\n", out);
}

/* A failed write stays in the page's own stream, where its owner finds it. */
static ssize_t write_escaped(void *out, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '<')
            fputs("&lt;", out);
        else if (bytes[i] == '&')
            fputs("&amp;", out);
        else
            putc(bytes[i], out);
    }
    return (ssize_t)size;
}

static int end_part(void *out)
{
    fputs("</template>\n", out);
    return 0;
}

FILE *gs_html_open_part(FILE *out, const char *id)
{
    fprintf(out, "<template id=\"data-%s\">", id);
    return fopencookie(out, "w",
                       (cookie_io_functions_t){.write = write_escaped, .close = end_part});
}

bool gs_html_close_part(FILE *part, bool was_printed)
{
    fclose(part);
    return was_printed;
}
