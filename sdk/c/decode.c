// Reads the host's JSON. The host bounds its depth.
#include "internal.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *at;
} parser;

static void require(bool condition) {
    if (!condition) wb_panic("the host sent a malformed message");
}

static bool skip(parser *p, const char *token) {
    p->at += strspn(p->at, " \t\r\n");
    size_t size = strlen(token);
    if (strncmp(p->at, token, size)) return false;
    p->at += size;
    return true;
}

static uint32_t parse_hex(parser *p) {
    char digits[5] = {0}, *end;
    strncpy(digits, p->at, 4);
    uint32_t unit = strtoul(digits, &end, 16);
    require(end == digits + 4);
    p->at += 4;
    return unit;
}

// Writes the character of a \u escape as UTF-8, and returns where that ends.
static char *parse_unicode(parser *p, char *out) {
    uint32_t point = parse_hex(p);
    if (point >= 0xd800 && point < 0xdc00) {
        require(skip(p, "\\u"));
        point = 0x10000 + ((point & 0x3ff) << 10 | (parse_hex(p) & 0x3ff));
    }
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *out++ = (char)(leads[more] | point >> 6 * more);
    while (more--) *out++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    return out;
}

static wb_value *parse_text(parser *p) {
    static const char escapes[] = "bfnrt\"\\/", meanings[] = "\b\f\n\r\t\"\\/";
    const char *end = p->at;
    for (; *end != '"'; end++) {
        if (*end == '\\') end++;
        require(*end);
    }
    char *start = wb_alloc((size_t)(end - p->at) + 1), *out = start;
    while (p->at < end) {
        if (*p->at != '\\') {
            *out++ = *p->at++;
        } else if (skip(p, "\\u")) {
            out = parse_unicode(p, out);
        } else {
            const char *escape = strchr(escapes, p->at[1]);
            require(escape);
            *out++ = meanings[escape - escapes];
            p->at += 2;
        }
    }
    p->at++;
    wb_value *text = wb_null();
    *text = (wb_value){.type = WB_TEXT, .span = {start, (size_t)(out - start)}};
    return text;
}

static wb_span from_base64(wb_span text) {
    char *data = wb_alloc(text.size / 4 * 3 + 3);
    size_t size = 0;
    for (uint32_t i = 0, bits = 0, count = 0; i < text.size && text.data[i] != '='; i++) {
        const char *letter = strchr(wb_base64_alphabet, text.data[i]);
        require(letter);
        bits = bits << 6 | (uint32_t)(letter - wb_base64_alphabet);
        if ((count += 6) >= 8) data[size++] = (char)(bits >> (count -= 8));
    }
    return (wb_span){data, size};
}

static wb_value *untag(wb_value *object) {
    wb_type type = object->count == 1 ? wb_tagged_type(object->keys[0]->span) : WB_NULL;
    if (type == WB_NULL) return object;
    wb_value *content = object->items[0];
    if (type == WB_FLOAT) return wb_float(strtod(wb_as_text(content), NULL));
    if (type == WB_DICT) {
        wb_value *dict = wb_dict();
        for (size_t i = 0; i < wb_count(content); i++) wb_add(dict, wb_at(content->items[i], 0), wb_at(content->items[i], 1));
        return dict;
    }
    if (type == WB_TEXT || type == WB_BYTES) content->span = from_base64(content->span);
    content->type = type;
    return content;
}

static wb_value *parse_number(parser *p) {
    bool is_float = strspn(p->at, "-0123456789") < strspn(p->at, "-0123456789+.eE");
    char *end;
    wb_value *number = is_float ? wb_float(strtod(p->at, &end)) : wb_int(strtoll(p->at, &end, 10));
    require(end != p->at);
    p->at = end;
    return number;
}

static wb_value *parse_value(parser *p) {
    if (skip(p, "\"")) return parse_text(p);
    if (skip(p, "[")) {
        wb_value *list = wb_list();
        while (!skip(p, "]")) {
            require(!list->count || skip(p, ","));
            wb_append(list, parse_value(p));
        }
        return list;
    }
    if (skip(p, "{")) {
        wb_value *object = wb_dict();
        while (!skip(p, "}")) {
            require((!object->count || skip(p, ",")) && skip(p, "\""));
            wb_value *key = parse_text(p);
            require(skip(p, ":"));
            wb_add(object, key, parse_value(p));
        }
        return untag(object);
    }
    if (skip(p, "null")) return wb_null();
    if (skip(p, "true")) return wb_bool(true);
    if (skip(p, "false")) return wb_bool(false);
    return parse_number(p);
}

wb_value *wb_decode(const char *wire) { return parse_value(&(parser){wire}); }
