#include "internal.h"
#include <string.h>

static wb_value *make(wb_type type) {
    wb_value *value = wb_alloc(sizeof *value);
    value->type = type;
    return value;
}

wb_value *wb_null(void) { return make(WB_NULL); }
wb_value *wb_list(void) { return make(WB_LIST); }
wb_value *wb_tuple(void) { return make(WB_TUPLE); }
wb_value *wb_dict(void) { return make(WB_DICT); }
wb_value *wb_text(const char *text) { return wb_from_span(WB_TEXT, wb_span_of(text)); }

wb_value *wb_bool(bool boolean) {
    wb_value *value = make(WB_BOOL);
    value->boolean = boolean;
    return value;
}

wb_value *wb_int(int64_t integer) {
    wb_value *value = make(WB_INT);
    value->integer = integer;
    return value;
}

wb_value *wb_float(double real) {
    wb_value *value = make(WB_FLOAT);
    value->real = real;
    return value;
}

wb_value *wb_from_span(wb_type type, wb_span span) {
    char *copy = wb_alloc(span.size + 1);
    if (span.size) memcpy(copy, span.data, span.size);
    wb_value *value = make(type);
    value->span = (wb_span){copy, span.size};
    return value;
}

static wb_value **grown(wb_value **slots, size_t count, size_t capacity) {
    wb_value **larger = wb_alloc(capacity * sizeof *slots);
    if (count) memcpy(larger, slots, count * sizeof *slots);
    return larger;
}

static void push(wb_value *container, wb_value *item) {
    if (container->count == container->capacity) {
        container->capacity = 2 * container->capacity + 4;
        container->items = grown(container->items, container->count, container->capacity);
        if (container->type == WB_DICT) container->keys = grown(container->keys, container->count, container->capacity);
    }
    container->items[container->count++] = item ? item : wb_null();
}

static bool is(const wb_value *value, wb_type type) { return value && value->type == type; }

void wb_append(wb_value *list, wb_value *item) {
    if (!is(list, WB_LIST) && !is(list, WB_TUPLE)) wb_panic("wb_append needs a list or tuple");
    push(list, item);
}

void wb_add(wb_value *dict, wb_value *key, wb_value *item) {
    if (!is(dict, WB_DICT)) wb_panic("only a dict has keys");
    push(dict, item);
    dict->keys[dict->count - 1] = key ? key : wb_null();
}

static wb_value **find(const wb_value *dict, const char *key) {
    wb_span wanted = wb_span_of(key);
    for (size_t i = 0; is(dict, WB_DICT) && i < dict->count; i++)
        if (is(dict->keys[i], WB_TEXT) && wb_span_equal(dict->keys[i]->span, wanted)) return &dict->items[i];
    return NULL;
}

void wb_set(wb_value *dict, const char *key, wb_value *item) {
    wb_value **slot = find(dict, key);
    if (slot) *slot = item ? item : wb_null();
    else wb_add(dict, wb_text(key), item);
}

wb_value *wb_get(const wb_value *dict, const char *key) {
    wb_value **slot = find(dict, key);
    return slot ? *slot : NULL;
}

size_t wb_count(const wb_value *container) {
    return is(container, WB_LIST) || is(container, WB_TUPLE) || is(container, WB_DICT) ? container->count : 0;
}

wb_value *wb_at(const wb_value *list, size_t index) { return index < wb_count(list) ? list->items[index] : NULL; }
bool wb_as_bool(const wb_value *value) { return is(value, WB_BOOL) && value->boolean; }
int64_t wb_as_int(const wb_value *value) { return is(value, WB_INT) ? value->integer : 0; }
double wb_as_float(const wb_value *value) { return is(value, WB_FLOAT) ? value->real : (double)wb_as_int(value); }
wb_span wb_as_span(const wb_value *value) { return value && value->type >= WB_TEXT ? value->span : wb_span_of(""); }

const char *wb_as_text(const wb_value *value) {
    wb_span span = wb_as_span(value);
    if (strlen(span.data) != span.size) wb_panic("the text holds a NUL character");
    return span.data;
}

wb_span wb_span_of(const char *text) { return (wb_span){text, strlen(text)}; }
bool wb_span_equal(wb_span a, wb_span b) { return a.size == b.size && (!a.size || !memcmp(a.data, b.data, a.size)); }
