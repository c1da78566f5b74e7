#include "reader/common/json_scanner.h"

#include <ctype.h>
#include <endian.h>

enum {
    MAX_DEPTH = 64,
    MAX_ESCAPE_BYTES = 12,
    /* Texts are copied a word at a time, and so past their ends. */
    SLACK_BYTES = 16,
};

enum mode {
    DECODE,
    COPY, /* as it is written */
    SKIP,
};

void gs_scan_start(struct gs_scanner *scanner, struct gs_input *input, size_t room)
{
    scanner->input = input;
    gs_scan_forget(scanner);
    scanner->room_end = scanner->texts_end + room;
    input->place_unit = "line";
    input->place = 1;
}

static _Noreturn void stop_at_end(struct gs_scanner *scanner)
{
    gs_input_stop(scanner->input, GS_READ_UNFINISHED);
}

static int skip_spaces(struct gs_input *input, uint64_t *line)
{
    for (; gs_input_need(input, 1); input->at++) {
        uint8_t byte = *input->at;
        if (byte == 0) {
            gs_input_stop_if_zeroed(input);
            gs_input_fail(input, "damaged text: it has zero bytes");
        }
        if (byte != ' ' && byte != '\n' && byte != '\r' && byte != '\t')
            return byte;
        *line += byte == '\n';
    }
    return GS_SCAN_END;
}

int gs_scan_spaces(struct gs_scanner *scanner)
{
    return skip_spaces(scanner->input, &scanner->input->place);
}

/* An editor adds a newline to a file that was cut, wherever the cut is. */
static _Noreturn void refuse(struct gs_scanner *scanner, const char *what, const char *detail)
{
    if (skip_spaces(scanner->input, &(uint64_t){0}) == GS_SCAN_END)
        stop_at_end(scanner);
    gs_input_fail(scanner->input, "invalid JSON: %s%.40s%s", what, detail, scanner->advice);
}

void gs_scan_expected(struct gs_scanner *scanner, const char *what)
{
    refuse(scanner, "expected ", what);
}

static _Noreturn void refuse_size(struct gs_scanner *scanner, const char *what)
{
    if (scanner->is_own)
        gs_input_refuse(scanner->input, what);
    gs_input_fail(scanner->input, "%s", what);
}

static size_t room(const struct gs_scanner *scanner)
{
    return (size_t)(scanner->room_end - scanner->texts_end);
}

static void append(struct gs_scanner *scanner, const void *bytes, size_t size)
{
    if (room(scanner) < size + SLACK_BYTES)
        refuse_size(scanner, scanner->too_long);
    scanner->texts_end = mempcpy(scanner->texts_end, bytes, size);
}

static void echo(struct gs_scanner *scanner, enum mode mode, char byte)
{
    if (mode == COPY)
        append(scanner, &byte, 1);
}

static void append_character(struct gs_scanner *scanner, uint32_t code)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    if ((code == 0 && !scanner->is_strict) || (code >= 0xd800 && code < 0xe000))
        code = 0xfffd;
    size_t more = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    uint8_t bytes[4];
    for (size_t i = more; i > 0; i--, code >>= 6)
        bytes[i] = 0x80 | (code & 0x3f);
    bytes[0] = (uint8_t)(leads[more] | code);
    append(scanner, bytes, more + 1);
}

/* Returns the value of a \uXXXX at `at`, or -1. */
static int32_t code_unit(const uint8_t *at, const uint8_t *end)
{
    char digits[5] = "";
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    memcpy(digits, at + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? (int32_t)strtol(digits, NULL, 16) : -1;
}

static void scan_escape(struct gs_scanner *scanner, enum mode mode)
{
    static const char escapes[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    struct gs_input *input = scanner->input;
    gs_input_need(input, MAX_ESCAPE_BYTES);
    const uint8_t *start = input->at++;
    const char *escape = input->at < input->end && *input->at ? strchr(escapes, *input->at) : NULL;
    int32_t code = escape ? meanings[escape - escapes] : code_unit(start, input->end);
    if (code < 0) {
        while (input->at < input->end && isalnum(*input->at))
            input->at++;
        refuse(scanner, "a string has an invalid escape", "");
    }
    input->at = start + (escape ? 2 : 6);
    int32_t low = code >> 10 == 0x36 ? code_unit(input->at, input->end) : 0;
    if (low >= 0xdc00 && low < 0xe000) {
        code = 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff);
        input->at += 6;
    }
    if (mode == COPY)
        append(scanner, start, (size_t)(input->at - start));
    else if (mode == DECODE)
        append_character(scanner, (uint32_t)code);
}

/* Copies up to the first quote, backslash or control byte, or to near the end of either buffer. */
static inline void copy_plain_words(struct gs_scanner *scanner, struct gs_input *input)
{
    const uint64_t ones = UINT64_MAX / 255;
    const uint8_t *at = input->at;
    char *out = scanner->texts_end;
    size_t left = (size_t)(input->end - at);
    for (left = left < room(scanner) ? left : room(scanner); left >= SLACK_BYTES; left -= 8) {
        uint64_t word;
        memcpy(&word, at, 8);
        memcpy(out, &word, 8);
        word = le64toh(word);
        uint64_t stops = ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones);
        stops = (stops | (word - ones * ' ')) & ~word & ones * 0x80;
        if (stops) {
            at += __builtin_ctzll(stops) / 8;
            out += __builtin_ctzll(stops) / 8;
            break;
        }
        at += 8;
        out += 8;
    }
    input->at = at;
    scanner->texts_end = out;
}

static void scan_rest_of_string(struct gs_scanner *scanner, enum mode mode)
{
    struct gs_input *input = scanner->input;
    char *start = scanner->texts_end;
    for (;;) {
        copy_plain_words(scanner, input);
        if (mode == SKIP)
            scanner->texts_end = start;
        if (!gs_input_need(input, 1))
            stop_at_end(scanner);
        if (*input->at == '"') {
            input->at++;
            return;
        }
        if (*input->at < ' ' && *input->at != '\t')
            refuse(scanner, "a string has a line break or a control character", "");
        if (*input->at == '\\')
            scan_escape(scanner, mode);
        else
            append(scanner, input->at++, 1);
    }
}

static inline void finish_value(struct gs_scanner *scanner, struct gs_token *value)
{
    value->length = (uint32_t)(scanner->texts_end - value->text);
    append(scanner, "", 1);
}

static inline void scan_string(struct gs_scanner *scanner, struct gs_token *value)
{
    struct gs_input *input = scanner->input;
    *value = (struct gs_token){scanner->texts_end, 0, GS_TOKEN_STRING};
    input->at++;
    copy_plain_words(scanner, input);
    if (input->at < input->end && *input->at == '"')
        input->at++;
    else
        scan_rest_of_string(scanner, DECODE);
    finish_value(scanner, value);
}

static void classify_word(struct gs_scanner *scanner, struct gs_token *value)
{
    char *end;
    (void)strtod(value->text, &end);
    if (value->length == 0)
        gs_scan_expected(scanner, "a value");
    if (strcmp(value->text, "true") == 0 || strcmp(value->text, "false") == 0)
        value->type = GS_TOKEN_BOOL;
    else if (strcmp(value->text, "null") == 0)
        value->type = GS_TOKEN_NULL;
    else if (*end)
        refuse(scanner, "this is no value: ", value->text);
}

/* Scans a number, or another value without quotes or brackets. */
static inline void scan_word(struct gs_scanner *scanner, struct gs_token *value)
{
    struct gs_input *input = scanner->input;
    *value = (struct gs_token){scanner->texts_end, 0, GS_TOKEN_NUMBER};
    const uint8_t *at = input->at;
    size_t left = (size_t)(input->end - at);
    const uint8_t *end = at + (left < room(scanner) ? left : room(scanner));
    char *out = scanner->texts_end;
    while (at < end && *at >= '0' && *at <= '9')
        *out++ = (char)*at++;
    bool is_plain = at > input->at;
    if (end - at > 1 && *at == '.')
        do
            *out++ = (char)*at++;
        while (at < end && *at >= '0' && *at <= '9');
    input->at = at;
    scanner->texts_end = out;

    for (;; is_plain = false) {
        if (!gs_input_need(input, 1))
            stop_at_end(scanner);
        uint8_t byte = *input->at;
        if (byte == ',' || !(isalnum(byte) || byte == '.' || byte == '-' || byte == '+'))
            break;
        append(scanner, input->at++, 1);
    }
    finish_value(scanner, value);
    if (!is_plain)
        classify_word(scanner, value);
}

void gs_scan_enter(struct gs_scanner *scanner)
{
    scanner->input->at++;
    scanner->is_first = true;
    if (++scanner->depth > MAX_DEPTH)
        refuse_size(scanner, "values are nested over the limit of 64 deep");
}

static inline bool advance(struct gs_scanner *scanner, char closer)
{
    struct gs_input *input = scanner->input;
    int next = gs_scan_peek(scanner);
    if (!scanner->is_first && next != closer) {
        if (next != ',')
            gs_scan_expected(scanner, closer == ']' ? "',' or ']'" : "',' or '}'");
        input->at++;
        next = gs_scan_peek(scanner);
        if (next == closer && scanner->is_strict)
            gs_scan_expected(scanner, "more after ','");
    }
    scanner->is_first = false;
    if (next == GS_SCAN_END)
        stop_at_end(scanner);
    if (next != closer)
        return true;
    input->at++;
    scanner->depth--;
    return false;
}

bool gs_scan_item(struct gs_scanner *scanner)
{
    return advance(scanner, ']');
}

static inline void expect(struct gs_scanner *scanner, char byte)
{
    if (gs_scan_peek(scanner) != byte)
        gs_scan_expected(scanner, byte == ':' ? "':'" : "a name in double quotes");
}

bool gs_scan_member(struct gs_scanner *scanner, struct gs_token *key)
{
    if (!advance(scanner, '}'))
        return false;
    expect(scanner, '"');
    scan_string(scanner, key);
    expect(scanner, ':');
    scanner->input->at++;
    return true;
}

/* MAX_DEPTH bounds the recursion. */
static void pass_over(struct gs_scanner *scanner, enum mode mode)
{
    int first = gs_scan_peek(scanner);
    if (first == '"') {
        echo(scanner, mode, (char)*scanner->input->at++);
        scan_rest_of_string(scanner, mode);
        echo(scanner, mode, '"');
        return;
    }
    if (first != '[' && first != '{') {
        struct gs_token word;
        scan_word(scanner, &word);
        scanner->texts_end -= mode == COPY ? 1 : word.length + 1;
        return;
    }
    char closer = first == '[' ? ']' : '}';
    gs_scan_enter(scanner);
    echo(scanner, mode, (char)first);
    for (bool is_first = true; advance(scanner, closer); is_first = false) {
        if (!is_first)
            echo(scanner, mode, ',');
        if (first == '{') {
            expect(scanner, '"');
            pass_over(scanner, mode);
            expect(scanner, ':');
            echo(scanner, mode, (char)*scanner->input->at++);
        }
        pass_over(scanner, mode);
    }
    echo(scanner, mode, closer);
}

void gs_scan_skip(struct gs_scanner *scanner)
{
    pass_over(scanner, SKIP);
}

struct gs_token gs_scan_value(struct gs_scanner *scanner)
{
    struct gs_token value = {scanner->texts_end, 0, GS_TOKEN_NESTED};
    int first = gs_scan_peek(scanner);
    if (first == '"') {
        scan_string(scanner, &value);
    } else if (first != '[' && first != '{') {
        scan_word(scanner, &value);
    } else {
        pass_over(scanner, COPY);
        finish_value(scanner, &value);
    }
    return value;
}
