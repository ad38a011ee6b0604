// Writes values as JSON, with tagged forms for what JSON lacks.
#include "internal.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

const char wb_base64_alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

const char *const wb_tags[] = {
    [WB_FLOAT] = "$float", [WB_TUPLE] = "$tuple",       [WB_DICT] = "$dict",
    [WB_TEXT] = "$text",   [WB_BYTES] = "$bytes",       [WB_BIG_INT] = "$int",
    [WB_DATE] = "$date",   [WB_DATETIME] = "$datetime", [WB_UNDEFINED] = "$undefined",
    [WB_OMIT] = "$omit",
};

wb_type wb_tagged_type(wb_span key) {
    for (size_t type = 0; key.data[0] == '$' && type < WB_LENGTH(wb_tags); type++)
        if (wb_tags[type] && wb_span_equal(key, wb_span_of(wb_tags[type]))) return (wb_type)type;
    return WB_NULL;
}

// A writer without data only measures.
typedef struct {
    char *data;
    size_t size;
} writer;

static void put(writer *w, char byte) {
    if (w->data) w->data[w->size] = byte;
    w->size++;
}

static void put_text(writer *w, const char *text) {
    while (*text) put(w, *text++);
}

static bool is_utf8(wb_span span) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *at = (const unsigned char *)span.data, *end = at + span.size;
    while (at < end) {
        uint32_t point = *at++;
        if (point < 0x80) continue;
        int more = point >= 0xf0 ? 3 : point >= 0xe0 ? 2 : 1;
        if (point < 0xc0 || point > 0xf7 || end - at < more) return false;
        point &= 0x3fu >> more;
        for (int i = 0; i < more; i++) {
            if (*at >> 6 != 2) return false;
            point = point << 6 | (*at++ & 0x3f);
        }
        if (point < least[more] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) return false;
    }
    return true;
}

static void put_quoted(writer *w, wb_span span) {
    put(w, '"');
    for (size_t i = 0; i < span.size; i++) {
        unsigned char byte = span.data[i];
        if (byte == '\n') {
            put_text(w, "\\n");
        } else if (byte < ' ') {
            put_text(w, byte < 16 ? "\\u000" : "\\u001");
            put(w, "0123456789abcdef"[byte & 15]);
        } else {
            if (byte == '"' || byte == '\\') put(w, '\\');
            put(w, span.data[i]);
        }
    }
    put(w, '"');
}

static void put_base64(writer *w, wb_span span) {
    put(w, '"');
    for (size_t at = 0; at < span.size; at += 3) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++) bits = bits << 8 | (at + i < span.size ? (unsigned char)span.data[at + i] : 0);
        for (size_t i = 0; i < 4; i++) put(w, at + i <= span.size ? wb_base64_alphabet[bits >> (18 - 6 * i) & 63] : '=');
    }
    put(w, '"');
}

static void put_value(writer *w, const wb_value *value);

static void put_items(writer *w, wb_value *const *items, size_t count) {
    put(w, '[');
    for (size_t i = 0; i < count; i++) {
        if (i) put(w, ',');
        put_value(w, items[i]);
    }
    put(w, ']');
}

static void put_dict(writer *w, const wb_value *dict, bool as_pairs) {
    put(w, as_pairs ? '[' : '{');
    for (size_t i = 0; i < dict->count; i++) {
        put_text(w, i ? "," : "");
        put_text(w, as_pairs ? "[" : "");
        put_value(w, dict->keys[i]);
        put(w, as_pairs ? ',' : ':');
        put_value(w, dict->items[i]);
        put_text(w, as_pairs ? "]" : "");
    }
    put(w, as_pairs ? ']' : '}');
}

static bool needs_tag(const wb_value *value) {
    if (value->type == WB_FLOAT) return !isfinite(value->real);
    if (value->type == WB_TEXT) return !is_utf8(value->span);
    if (value->type != WB_DICT) return wb_tags[value->type];
    for (size_t i = 0; i < value->count; i++) {
        const wb_value *key = value->keys[i];
        if (key->type != WB_TEXT || needs_tag(key) || wb_tagged_type(key->span)) return true;
    }
    return false;
}

static void put_number(writer *w, const wb_value *number) {
    char digits[32];
    if (number->type == WB_INT) snprintf(digits, sizeof digits, "%" PRId64, number->integer);
    else if (isfinite(number->real)) snprintf(digits, sizeof digits, "%.16e", number->real);
    else strcpy(digits, isnan(number->real) ? "\"nan\"" : number->real > 0 ? "\"inf\"" : "\"-inf\"");
    put_text(w, digits);
}

static void put_value(writer *w, const wb_value *value) {
    bool tagged = needs_tag(value);
    if (tagged) {
        put(w, '{');
        put_quoted(w, wb_span_of(wb_tags[value->type]));
        put(w, ':');
    }
    switch (value->type) {
    case WB_NULL: put_text(w, "null"); break;
    case WB_BOOL: put_text(w, value->boolean ? "true" : "false"); break;
    case WB_INT:
    case WB_FLOAT: put_number(w, value); break;
    case WB_LIST:
    case WB_TUPLE: put_items(w, value->items, value->count); break;
    case WB_DICT: put_dict(w, value, tagged); break;
    case WB_TEXT:
    case WB_BYTES: (tagged ? put_base64 : put_quoted)(w, value->span); break;
    default: put_value(w, &(wb_value){.type = WB_TEXT, .span = value->span});
    }
    if (tagged) put(w, '}');
}

wb_span wb_encode(const wb_value *value) {
    writer measure = {0};
    put_value(&measure, value);
    writer w = {.data = wb_alloc(measure.size + 1)};
    put_value(&w, value);
    return (wb_span){w.data, w.size};
}
