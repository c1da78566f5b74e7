/* From argv to values, and the usage errors on the way. */
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli/syntax/commands.h"
#include "cli/syntax/guess.h"
#include "cli/syntax/syntax.h"

/* What getopt returns for the first long flag: more than any letter. */
#define FIRST_LONG_FLAG 256

static size_t place_of(const struct gs_arguments *arguments, const char *flag)
{
    size_t place = 0;
    while (place < arguments->list.count && strcmp(arguments->list.items[place]->flag, flag) != 0)
        place++;
    return place;
}

const struct gs_flag_value *gs_value_of(const struct gs_arguments *arguments, const char *flag)
{
    return &arguments->values[place_of(arguments, flag)];
}

bool gs_is_given(const struct gs_arguments *arguments, const char *flag)
{
    return gs_value_of(arguments, flag)->is_given;
}

bool gs_refuse(const struct gs_arguments *arguments, const char *format, ...)
{
    va_list parts;
    va_start(parts, format);
    gs_say_list(format, parts);
    va_end(parts);
    fprintf(stderr, "See 'gpuspan %s --help'.\n", arguments->subcommand->name);
    return false;
}

bool gs_refuse_value(const struct gs_arguments *arguments, const char *flag, const char *accepted)
{
    return gs_refuse(arguments, "bad value '%s' for --%s: expected %s",
                     gs_value_of(arguments, flag)->text, flag, accepted);
}

static bool parse_value(const struct gs_option *flag, struct gs_flag_value *value)
{
    const char *text = value->text;
    if (flag->variable)
        return gs_option_set(flag, text, &(struct gs_options){0});
    switch (flag->kind) {
    case GS_VALUE_CHOICE:
        for (value->number = 0; flag->choices[value->number]; value->number++)
            if (strcmp(text, flag->choices[value->number]) == 0)
                return true;
        return false;
    case GS_VALUE_NUMBER:
        value->number = strtoull(text, NULL, 10);
        return *text && !text[strspn(text, "0123456789")] && value->number >= flag->least &&
               value->number <= flag->most;
    case GS_VALUE_SECONDS:
        return gs_parse_seconds(text, &value->number);
    case GS_VALUE_TIME:
        return gs_parse_time(text, &value->number);
    case GS_VALUE_FRAMES:
        return gs_parse_frame_range(text, &value->frames);
    default:
        return true;
    }
}

static bool take_value(struct gs_arguments *arguments, size_t place, const char *text)
{
    const struct gs_option *flag = arguments->list.items[place];
    char accepted[GS_FLAG_TEXT_SIZE];
    arguments->values[place] = (struct gs_flag_value){.is_given = true, .text = text};
    if (!*text && (flag->kind == GS_VALUE_FILE || flag->kind == GS_VALUE_FOLDER))
        return gs_refuse(arguments, "--%s needs a value", flag->flag);
    if (!parse_value(flag, &arguments->values[place]))
        return gs_refuse_value(arguments, flag->flag, gs_flag_accepted(flag, accepted));
    if (flag->variable && setenv(flag->variable, text, 1) != 0)
        return gs_refuse(arguments, "can't set %s: %m", flag->variable);
    return true;
}

static bool is_among(const char *word, const char *const *words)
{
    while (words && *words && strcmp(*words, word) != 0)
        words++;
    return words && *words;
}

static bool refuse_unknown(const struct gs_arguments *arguments, const char *word)
{
    struct gs_guess guess = {.typed = word + strspn(word, "-")};
    GS_ARRAY_FOR_EACH (flag, &arguments->list)
        if ((*flag)->help)
            gs_guess_consider(&guess, (*flag)->flag);
    if (guess.best)
        return gs_refuse(arguments, "unknown option '%s': did you mean --%s?", word, guess.best);
    GS_ARRAY_FOR_EACH (flag, &arguments->list)
        if ((*flag)->value_name && is_among(guess.typed, (*flag)->choices))
            return gs_refuse(arguments, "unknown option '%s': did you mean --%s %s?", word,
                             (*flag)->flag, guess.typed);
    return gs_refuse(arguments, "unknown option '%s'", word);
}

/* As in "-o -- ./game", where getopt would name the trace "--". */
static bool is_flag_or_end(const struct gs_arguments *arguments, const char *word)
{
    return strncmp(word, "--", 2) == 0 &&
           (!word[2] || place_of(arguments, word + 2) < arguments->list.count);
}

/* `result` is what getopt has just returned. */
static bool take_flag(struct gs_arguments *arguments, int result)
{
    const struct gs_option *const *flags = arguments->list.items;
    char **last = &arguments->argv[optind - 1];
    const char *word = optarg == *last ? last[-1] : *last;
    int name_length = (int)strcspn(word, "=");
    int code = result == '?' || result == ':' ? optopt : result;
    size_t place = code >= FIRST_LONG_FLAG ? (size_t)(code - FIRST_LONG_FLAG) : 0;
    /* An abbreviation is unknown too: a later flag would break it. */
    if (code == 0 || (code >= FIRST_LONG_FLAG &&
                      (size_t)name_length != strlen("--") + strlen(flags[place]->flag)))
        return refuse_unknown(arguments, word);
    if (result == ':' || (optarg == *last && is_flag_or_end(arguments, optarg)))
        return gs_refuse(arguments, "%s needs a value", word);
    if (result == '?' && code >= FIRST_LONG_FLAG)
        return gs_refuse(arguments, "%.*s takes no value", name_length, word);
    if (result == '?')
        return gs_refuse(arguments, "unknown option '-%c'", code);
    while (code < FIRST_LONG_FLAG && flags[place]->short_flag != code)
        place++;
    if (!optarg && last[1] && is_among(last[1], flags[place]->choices))
        return gs_refuse(arguments, "a switch takes its value after =, as in %s=%s", word, last[1]);
    return take_value(arguments, place, optarg ? optarg : "1");
}

static void describe_for_getopt(const struct gs_arguments *arguments, struct option *long_flags,
                                char *letters)
{
    enum gs_operands operands = arguments->subcommand->operands;
    bool keeps_order = operands == GS_OPERANDS_COMMAND || operands == GS_OPERANDS_NONE;
    letters = stpcpy(letters, keeps_order ? "+:" : ":");
    for (int i = 0; i < (int)arguments->list.count; i++) {
        const struct gs_option *flag = arguments->list.items[i];
        int value = flag->value_name ? required_argument
                    : flag->variable ? optional_argument
                                     : no_argument;
        long_flags[i] = (struct option){flag->flag, value, NULL, FIRST_LONG_FLAG + i};
        if (flag->short_flag)
            letters += sprintf(letters, "%c%s", flag->short_flag, flag->value_name ? ":" : "");
    }
}

/* An empty one is mostly a shell variable that is not set. A command's arguments are its own. */
static bool check_operands(const struct gs_arguments *arguments)
{
    bool is_command = arguments->subcommand->operands == GS_OPERANDS_COMMAND;
    for (size_t i = 0; i < arguments->operand_count && !(is_command && i > 0); i++)
        if (!*arguments->operands[i])
            return gs_refuse(arguments, "an argument is empty");
    return true;
}

bool gs_arguments_parse(struct gs_arguments *arguments, const struct gs_subcommand *subcommand,
                        int argc, char **argv)
{
    *arguments = (struct gs_arguments){subcommand, argv, .list = gs_flags_of(subcommand)};
    for (size_t i = 0; i < arguments->list.count; i++) {
        arguments->values[i].text = arguments->list.items[i]->default_value;
        if (arguments->values[i].text)
            parse_value(arguments->list.items[i], &arguments->values[i]);
    }
    for (int i = 1; i < argc && subcommand->operands == GS_OPERANDS_FILES_OR_COMMAND; i++) {
        if (strcmp(argv[i], "--") == 0) {
            arguments->command = argv + i + 1;
            argc = i;
        }
    }

    struct option long_flags[GS_MAX_FLAGS] = {0};
    char letters[sizeof "+:" + 2 * GS_MAX_FLAGS];
    describe_for_getopt(arguments, long_flags, letters);
    optind = 0; /* starts getopt afresh */
    /* getopt_long() would take the slip "-output" for "-o utput". */
    for (int result; !gs_is_given(arguments, "help") &&
                     (result = getopt_long_only(argc, argv, letters, long_flags, NULL)) != -1;)
        if (!take_flag(arguments, result))
            return false;
    arguments->operands = argv + optind;
    arguments->operand_count = (size_t)(argc - optind);
    return gs_is_given(arguments, "help") || check_operands(arguments);
}
