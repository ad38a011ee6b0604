// Memory that lasts for one request, and text made in it.
#include "internal.h"
#include <stdio.h>
#include <stdlib.h>

typedef struct block {
    struct block *previous;
    _Alignas(max_align_t) char data[];
} block;

static block *newest;

void *wb_alloc(size_t size) {
    block *fresh = size < SIZE_MAX - sizeof(block) ? calloc(1, sizeof(block) + size) : NULL;
    if (!fresh) wb_panic("no memory for %zu bytes", size);
    fresh->previous = newest;
    newest = fresh;
    return fresh->data;
}

void wb_free_all(void) {
    while (newest) {
        block *previous = newest->previous;
        free(newest);
        newest = previous;
    }
}

char *wb_vformat(const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = wb_alloc(size);
    vsnprintf(text, size, format, again);
    va_end(again);
    return text;
}

char *wb_format(const char *format, ...) {
    WB_FORMAT(text, format);
    return text;
}

void wb_panic(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    abort();
}
