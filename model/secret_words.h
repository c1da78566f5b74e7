/* Tells which names suggest a secret, and which texts look like an access token. No text needs a
 * terminator. Any thread may call these functions, and none follows the program's locale. */
#ifndef GPUSPAN_MODEL_SECRET_WORDS_H
#define GPUSPAN_MODEL_SECRET_WORDS_H

#include <stdbool.h>
#include <stddef.h>

enum gs_secrecy {
    GS_SECRECY_NONE,
    GS_SECRECY_UNLESS_NUMBER, /* ffmpeg's "-pass 1" is innocent, and "--db-pass x" is not */
    GS_SECRECY_ALWAYS,
};

/* Judges the name of a flag, a variable, a header or a member, such as "--hf-token" or "apiKey". */
enum gs_secrecy gs_secrecy_of_name(const char *name, const char *end);

/* Whether a well-known kind of token starts at `at`. It reads a bounded number of bytes. With
 * `is_cut`, the token may go on beyond `end`. */
bool gs_starts_like_token(const char *at, const char *end, bool is_cut);

/* Whether the word is in `list`, which is in lower case and has a space after each of its words. */
bool gs_word_is_among(const char *word, const char *end, const char *list);

static inline bool gs_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool gs_is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static inline bool gs_is_letter(char c)
{
    return gs_is_upper(c) || (c >= 'a' && c <= 'z');
}

static inline bool gs_is_letter_or_digit(char c)
{
    return gs_is_letter(c) || gs_is_digit(c);
}

#endif
