#include "cli/common/json.h"

#include "base/hash.h"
#include "base/text.h"

void gs_json_print_string(struct gs_json *json, const char *before, const char *text)
{
    fputs(before, json->out);
    json->text.count = 0;
    gs_text_append_json(&json->text, text);
    if (!json->text.failed)
        fwrite(json->text.items, 1, json->text.count, json->out);
}

void gs_json_open_list(struct gs_json *json, const char *name)
{
    fprintf(json->out, ",\n  \"%s\": [", name);
    json->items = 0;
}

void gs_json_start_item(struct gs_json *json)
{
    fputs(json->items++ ? ",\n    " : "\n    ", json->out);
}

void gs_json_close_list(const struct gs_json *json)
{
    fputs(json->items ? "\n  ]" : "]", json->out);
}

void gs_json_print_strings(struct gs_json *json, const char *name, const char *const *texts,
                           size_t count)
{
    gs_json_open_list(json, name);
    for (size_t i = 0; i < count; i++) {
        gs_json_start_item(json);
        gs_json_print_string(json, "", texts[i]);
    }
    gs_json_close_list(json);
}

void gs_json_print_hash(struct gs_json *json, bool has_hash, uint64_t hash)
{
    char text[GS_HASH_TEXT_SIZE];
    if (has_hash)
        gs_json_print_string(json, ", \"hash\": ", gs_hash_format(hash, text));
    else
        fputs(", \"hash\": null", json->out);
}

void gs_json_print_stages(struct gs_json *json, const struct gs_shader *shader)
{
    char hash[GS_HASH_TEXT_SIZE];
    const char *separator = "";
    fputc('{', json->out);
    for (enum gs_stage stage = 0; stage < GS_STAGE_COUNT; stage++) {
        if (!(shader->stage_mask >> stage & 1))
            continue;
        fprintf(json->out, "%s\"%s\": \"%s\"", separator, gs_stage_name(stage),
                gs_hash_format(shader->stage_hashes[stage], hash));
        separator = ", ";
    }
    fputc('}', json->out);
}

bool gs_json_end(struct gs_json *json)
{
    fputs("\n}\n", json->out);
    bool succeeded = !json->text.failed;
    gs_bytes_finish(&json->text);
    return succeeded;
}
