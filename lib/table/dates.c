#include "table/dates.h"

#include "base/numbers.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

enum { FIRST_YEAR = 1800, LAST_YEAR = 2200, TM_YEAR_ZERO = 1900, SECONDS_PER_DAY = 86400 };

// Nobody puts the month first between dots.
static const char *const CLEAR_FORMATS[] = {
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y",  "%d.%m.%y", "%d %b %Y",
    "%d-%b-%Y", "%d-%b-%y", "%d %b %y", "%b %d, %Y", "%b %d %Y", "%Y-%m",
};
static const char *const DAY_FIRST_FORMATS[] = {"%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y"};
static const char *const MONTH_FIRST_FORMATS[] = {"%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y"};

int32_t date_from_parts(int year, int month, int day) {
    if (year < FIRST_YEAR || year > LAST_YEAR || month < 1 || month > 12 || day < 1 || day > 31)
        return NOT_A_DATE;
    struct tm parts = {.tm_year = year - TM_YEAR_ZERO, .tm_mon = month - 1, .tm_mday = day};
    time_t seconds = timegm(&parts);
    return parts.tm_mday == day ? (int32_t)(seconds / SECONDS_PER_DAY) : NOT_A_DATE;
}

void date_to_parts(int32_t date, int *year, int *month, int *day) {
    struct tm parts = {0};
    gmtime_r(&(time_t){(time_t)date * SECONDS_PER_DAY}, &parts);
    *year = parts.tm_year + TM_YEAR_ZERO;
    *month = parts.tm_mon + 1;
    *day = parts.tm_mday;
}

const char *date_format(char text[DATE_TEXT_SIZE], int32_t date) {
    int year = 0, month = 0, day = 0;
    date_to_parts(date, &year, &month, &day);
    snprintf(text, DATE_TEXT_SIZE, "%04d-%02d-%02d", year, month, day);
    return text;
}

// What follows a date: a time, by 12 or 24 hours, with or without seconds and a zone.
static bool read_clock(const char *text, double *day_fraction) {
    struct tm clock = {0};
    if (!*text)
        return true;
    if (!strchr(" T:,_", *text) || !(text = strptime(text + 1, " %H:%M", &clock)))
        return false;
    const char *rest = strptime(text, ":%S", &clock);
    text = rest ? rest : text;
    double seconds = clock.tm_sec, place = 1;
    if (rest && (*text == '.' || *text == ','))
        for (text++; isdigit((unsigned char)*text); text++)
            seconds += (*text - '0') * (place /= 10);
    text += strspn(text, " ");
    if (strncasecmp(text, "AM", 2) == 0 || strncasecmp(text, "PM", 2) == 0) {
        clock.tm_hour = clock.tm_hour % 12 + (tolower((unsigned char)*text) == 'p' ? 12 : 0);
        text += 2;
    }
    rest = strptime(text, " %z", &clock);
    *day_fraction = (double)(clock.tm_hour * 3600 + clock.tm_min * 60 - clock.tm_gmtoff + seconds) / SECONDS_PER_DAY;
    return true;
}

static int32_t read_date(const char *text, const char *const *formats, int count, double *day_fraction) {
    for (int i = 0; i < count; i++) {
        struct tm parts = {.tm_mday = 1};
        const char *rest = strptime(text, formats[i], &parts);
        int32_t date =
            rest ? date_from_parts(parts.tm_year + TM_YEAR_ZERO, parts.tm_mon + 1, parts.tm_mday) : NOT_A_DATE;
        if (date != NOT_A_DATE && read_clock(rest, day_fraction))
            return date;
    }
    return NOT_A_DATE;
}

static void remember_first(int *line, const Table *table) {
    *line = *line ? *line : table->line;
}

Status table_date(const Table *table, int column, DateEvidence *evidence, DateReadings *date) {
    const char *text = table_word(table, column);
    *date = (DateReadings){NOT_A_DATE, NOT_A_DATE, 0};
    if (table_is_missing(text) || strcmp(text, "NaT") == 0)
        return STATUS_OK;
    double number = 0;
    bool numeric = number_parse(text, &number);
    date->day_first = date->month_first =
        numeric && strlen(text) == strlen("YYYYMMDD")
            ? read_date(text, (const char *[]){"%Y%m%d"}, 1, &date->day_fraction)
            : read_date(text, CLEAR_FORMATS, COUNT_OF(CLEAR_FORMATS), &date->day_fraction);
    if (date->day_first != NOT_A_DATE)
        return STATUS_OK;
    if (numeric)
        return CELL_FAIL(table, column,
                         "is a serial number, and programs count those from different days; save dates as YYYY-MM-DD");
    date->day_first = read_date(text, DAY_FIRST_FORMATS, COUNT_OF(DAY_FIRST_FORMATS), &date->day_fraction);
    date->month_first = read_date(text, MONTH_FIRST_FORMATS, COUNT_OF(MONTH_FIRST_FORMATS), &date->day_fraction);
    if (date->day_first == NOT_A_DATE && date->month_first == NOT_A_DATE)
        return CELL_FAIL(table, column, "is not a date; write it as YYYY-MM-DD");
    if (date->month_first == NOT_A_DATE)
        remember_first(&evidence->day_first, table);
    else if (date->day_first == NOT_A_DATE)
        remember_first(&evidence->month_first, table);
    else if (date->day_first != date->month_first)
        remember_first(&evidence->either, table);
    return STATUS_OK;
}

Status table_date_order(const Table *table, DateEvidence evidence, DateOrder given, DateOrder usual, DateOrder *order) {
    if (evidence.day_first && evidence.month_first)
        return FAIL(STATUS_BAD_DATA,
                    "%s:%d: this date has the day first, but line %d has the month first; use one order", table->name,
                    evidence.day_first, evidence.month_first);
    DateOrder shown = evidence.day_first ? DATES_DAY_FIRST : evidence.month_first ? DATES_MONTH_FIRST : DATES_AUTO;
    if (given && shown && given != shown)
        return FAIL(STATUS_BAD_DATA, "%s:%d: this date does not fit --date-order; correct the date or the option",
                    table->name, evidence.day_first + evidence.month_first);
    *order = given ? given : shown ? shown : usual;
    if (evidence.either && !*order)
        return FAIL(STATUS_BAD_DATA,
                    "%s:%d: nothing shows whether dates have the day or the month first; give --date-order dmy or mdy",
                    table->name, evidence.either);
    return STATUS_OK;
}
