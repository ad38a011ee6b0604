// What the SDK's own files share.
#ifndef WASIBLE_INTERNAL_H
#define WASIBLE_INTERNAL_H

#include "wasible.h"
#include <stdarg.h>

#define WB_LENGTH(array) (sizeof(array) / sizeof *(array))

// WB_FORMAT declares text, made from the arguments of a function like printf.
#define WB_FORMAT(text, format)                \
    va_list arguments;                         \
    va_start(arguments, format);               \
    char *text = wb_vformat(format, arguments); \
    va_end(arguments)

char *wb_vformat(const char *format, va_list arguments);
void wb_free_all(void);

extern int64_t wb_last_stream; // each request numbers its streams from 1

extern const char wb_base64_alphabet[];
extern const char *const wb_tags[WB_OMIT + 1]; // by type; NULL if it has none
wb_type wb_tagged_type(wb_span key);           // WB_NULL if key is no tag

wb_span wb_encode(const wb_value *value);
wb_value *wb_decode(const char *wire);

// An ABI passes each request to wb_respond, and provides wb_exchange.
wb_span wb_respond(const char *request);
const char *wb_exchange(wb_span batch);

#endif
