#include "model/secret_words.h"

#include <string.h>

#include "base/array.h"

/* These count anywhere in a name, and also as the end of a word, as in PGPASSWORD. */
#define SECRET_ENDINGS                                                                            \
    "password passwords passwd passphrase passcode secret secrets credential credentials apikey " \
    "apikeys accesskey authkey secretkey privatekey licensekey sshpass "
/* These count as a name's last word. */
#define SECRET_LAST_WORDS \
    "key auth authorization bearer cookie creds dsn jwt pat pw pwd sig signature webhook "
/* After one of these, "key", "keys" and "tokens" count anywhere. */
#define SECRET_KINDS "api access auth private license "
/* A name that ends with one of these only says where the secret is, or what it is like. */
#define INNOCENT_LAST_WORDS \
    "file path dir folder name env var stdin type mode length len size limit count budget ids "
/* A token or key of these kinds is a language model's, a table's or an image's. */
#define INNOCENT_KINDS                                                                           \
    "max min num per first last next start end stop eos bos pad unk sep cls mask special image " \
    "sort cache primary partition public group input output text label metric color chroma "     \
    "render depth shadow "

enum {
    TOKEN_LOOKAHEAD = 128,
    RANDOM_MIXED_RUN = 16,
    RANDOM_LOWER_CASE_RUN = 24,
};

struct word {
    const char *start;
    const char *end;
};

static bool equals_folded(const char *text, const char *lower, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if ((gs_is_upper(text[i]) ? text[i] - 'A' + 'a' : text[i]) != lower[i])
            return false;
    return true;
}

static bool matches(struct word word, const char *list, bool as_ending)
{
    size_t length = (size_t)(word.end - word.start);
    for (size_t size; (size = strcspn(list, " ")) > 0; list += size + 1)
        if ((as_ending ? size <= length : size == length) &&
            equals_folded(word.end - size, list, size))
            return true;
    return false;
}

static bool is_among(struct word word, const char *list)
{
    return matches(word, list, false);
}

bool gs_word_is_among(const char *word, const char *end, const char *list)
{
    return is_among((struct word){word, end}, list);
}

/* Words are runs of letters, split where camel case starts a new one. The last is empty. */
static struct word next_word(const char *at, const char *end)
{
    while (at < end && !gs_is_letter(*at))
        at++;
    struct word word = {at, at < end ? at + 1 : at};
    while (word.end < end && gs_is_letter(*word.end) &&
           (gs_is_upper(word.end[-1]) || !gs_is_upper(*word.end)))
        word.end++;
    return word;
}

static enum gs_secrecy secrecy_of_word(struct word before, struct word word, bool is_last)
{
    if (matches(word, SECRET_ENDINGS, true) ||
        (is_among(word, "key keys tokens ") && is_among(before, SECRET_KINDS)))
        return GS_SECRECY_ALWAYS;
    bool is_token = matches(word, "token ", true);
    bool is_pass = is_last && is_among(word, "pass ");
    if (!(is_token || is_pass || (is_last && is_among(word, SECRET_LAST_WORDS))) ||
        is_among(before, INNOCENT_KINDS))
        return GS_SECRECY_NONE;
    return is_last && !is_pass ? GS_SECRECY_ALWAYS : GS_SECRECY_UNLESS_NUMBER;
}

enum gs_secrecy gs_secrecy_of_name(const char *name, const char *end)
{
    struct word before = {name, name};
    struct word word = next_word(name, end);
    /* The first is a switch, and the second is the shell's working directory. */
    if ((*name == '-' && is_among(word, "no ")) || (end - name == 3 && memcmp(name, "PWD", 3) == 0))
        return GS_SECRECY_NONE;
    enum gs_secrecy secrecy = GS_SECRECY_NONE;
    while (word.start < end) {
        struct word next = next_word(word.end, end);
        enum gs_secrecy of_word = secrecy_of_word(before, word, next.start == end);
        secrecy = of_word > secrecy ? of_word : secrecy;
        before = word;
        word = next;
    }
    return secrecy && is_among(before, INNOCENT_LAST_WORDS) ? GS_SECRECY_NONE : secrecy;
}

static const struct token_shape {
    const char *prefix;
    /* So many characters must follow. With 0, ordinary names start so too, such as hf_transfer,
     * and what follows must look random. */
    size_t least;
} token_shapes[] = {
    {"hf_", 0},     {"sk-", 0},       {"sk_live_", 8},   {"rk_live_", 8}, {"ghp_", 8},
    {"gho_", 8},    {"ghu_", 8},      {"ghs_", 8},       {"ghr_", 8},     {"github_pat_", 8},
    {"glpat-", 8},  {"xoxa-", 8},     {"xoxb-", 8},      {"xoxc-", 8},    {"xoxe-", 8},
    {"xoxo-", 8},   {"xoxp-", 8},     {"xoxr-", 8},      {"xoxs-", 8},    {"xapp-", 16},
    {"AKIA", 16},   {"ASIA", 0},      {"AIza", 16},      {"ya29.", 16},   {"eyJ", 12},
    {"nvapi-", 16}, {"npm_", 0},      {"pypi-", 0},      {"gsk_", 0},     {"xai-", 0},
    {"r8_", 0},     {"dckr_pat_", 8}, {"wandb_v1_", 16},
};

static bool has_token_body(const char *body, const char *end, size_t least, bool is_cut)
{
    size_t run = 0;
    bool is_mixed = false;
    for (size_t length = 0; length < TOKEN_LOOKAHEAD; length++) {
        if (body + length == end)
            return is_cut;
        char c = body[length];
        if (!gs_is_letter_or_digit(c) && c != '-' && c != '_')
            return false;
        run = gs_is_letter_or_digit(c) ? run + 1 : 0;
        is_mixed = run > 0 && (is_mixed || gs_is_upper(c) || gs_is_digit(c));
        if (least ? length + 1 == least
                  : run >= (is_mixed ? RANDOM_MIXED_RUN : RANDOM_LOWER_CASE_RUN))
            return true;
    }
    return false;
}

bool gs_starts_like_token(const char *at, const char *end, bool is_cut)
{
    for (size_t i = 0; i < GS_COUNT_OF(token_shapes); i++) {
        const struct token_shape *shape = &token_shapes[i];
        size_t length = strlen(shape->prefix);
        if ((size_t)(end - at) >= length && memcmp(at, shape->prefix, length) == 0)
            return has_token_body(at + length, end, shape->least, is_cut);
    }
    return false;
}
