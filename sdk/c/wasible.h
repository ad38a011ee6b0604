// The C SDK for wasible plugins. List the entry points with WB_PLUGIN, and build
// with the SDK's .c files as a wasm32-wasi reactor.
//
// All that the SDK returns lives until the request ends and is then freed: never
// free it, and keep no pointer to it. What a plugin prints is shown at -vvv.
#ifndef WASIBLE_H
#define WASIBLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WB_PRINTF(at) __attribute__((format(printf, at, at + 1)))

// Memory and messages

void *wb_alloc(size_t size); // zeroed; never NULL
char *wb_format(const char *format, ...) WB_PRINTF(1);
void wb_log(const char *format, ...) WB_PRINTF(1); // shown at -vvv
void wb_warn(const char *format, ...) WB_PRINTF(1);
_Noreturn void wb_panic(const char *format, ...) WB_PRINTF(1); // shows the message and the stack

// Values

// A run of bytes. Those from the SDK are followed by a NUL, and may hold others.
typedef struct {
    const char *data;
    size_t size;
} wb_span;

typedef enum {
    WB_NULL,
    WB_BOOL,  // .boolean
    WB_INT,   // .integer
    WB_FLOAT, // .real
    WB_LIST,  // .items and .count
    WB_TUPLE,
    WB_DICT, // .keys too, in order
    // The rest have .span.
    WB_TEXT, // not always UTF-8
    WB_BYTES,
    WB_BIG_INT,   // in decimal
    WB_DATE,      // 2024-02-29
    WB_DATETIME,  // 2024-02-29T08:30:00+01:00
    WB_UNDEFINED, // the error that using it gives
    WB_OMIT,
} wb_type;

typedef struct wb_value {
    wb_type type;
    union {
        bool boolean;
        int64_t integer;
        double real;
        wb_span span;
        struct {
            struct wb_value **items, **keys;
            size_t count, capacity;
        };
    };
} wb_value;

wb_value *wb_null(void);
wb_value *wb_bool(bool boolean);
wb_value *wb_int(int64_t integer);
wb_value *wb_float(double real);
wb_value *wb_text(const char *text);                // copies it
wb_value *wb_from_span(wb_type type, wb_span span); // copies it
wb_value *wb_list(void);
wb_value *wb_tuple(void);
wb_value *wb_dict(void);

void wb_append(wb_value *list, wb_value *item);
void wb_set(wb_value *dict, const char *key, wb_value *item); // a key that is there keeps its place
void wb_add(wb_value *dict, wb_value *key, wb_value *item);   // a new key of any type, in constant time

// These take NULL, and give NULL, 0, false or "" for what is absent or of another type.
wb_value *wb_get(const wb_value *dict, const char *key);
wb_value *wb_at(const wb_value *list, size_t index);
size_t wb_count(const wb_value *container);
bool wb_as_bool(const wb_value *value);
int64_t wb_as_int(const wb_value *value);
double wb_as_float(const wb_value *value); // an integer too
wb_span wb_as_span(const wb_value *value);
const char *wb_as_text(const wb_value *value); // panics rather than cut text short at a NUL

wb_span wb_span_of(const char *text);
bool wb_span_equal(wb_span a, wb_span b);

// Errors

typedef struct {
    const char *code; // "failed", "not_found", "refused", "conflict" ...
    const char *message;
} wb_error;

wb_error *wb_fail(const char *format, ...) WB_PRINTF(1); // with the code "failed"
bool wb_error_is(const wb_error *error, const char *code);

// The host

typedef enum {
    WB_OP_STAT = 1, WB_OP_READ, WB_OP_LIST, WB_OP_GLOB, WB_OP_RESOLVE, WB_OP_WHICH, WB_OP_IDENTITY, WB_OP_ENV,
    WB_OP_WRITE, WB_OP_MKDIR, WB_OP_REMOVE, WB_OP_LINK, WB_OP_RENAME, WB_OP_ATTRS, WB_OP_TEMP,
    WB_OP_EXEC, WB_OP_HTTP, WB_OP_CONNECT, WB_OP_RECONNECT,
    WB_OP_SOURCE, WB_OP_RENDER, WB_OP_SAVE, WB_OP_VAR, WB_OP_LOG, WB_OP_SLEEP,
    WB_OP_STREAM_OPEN, WB_OP_STREAM_SEND, WB_OP_STREAM_RECEIVE, WB_OP_STREAM_TLS, WB_OP_STREAM_CLOSE,
} wb_op_kind;

// A list of words that ends with NULL.
#define WB_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    const char *url, *method, *socket, *ca_file, *client_cert, *client_key;
    const char *const *headers; // WB_WORDS(name, value, ...)
    bool insecure, no_proxy;
} wb_http;

// How a stream's peer is checked. The files are the target's, and stay there.
typedef struct {
    const char *server_name, *ca_file, *client_cert, *client_key;
    bool insecure, any_name;
} wb_tls;

// One operation. The protocol's reference says which fields each kind takes.
typedef struct {
    wb_op_kind op;
    const char *path, *from, *name, *checksum, *owner, *group, *if_digest, *dir, *detach, *address, *option, *host, *carry;
    wb_span data;
    int64_t handle, offset, limit, depth, index, stream;
    double timeout;
    bool controller, follow, backup, in_place, parents, recursive, hard, query, raw, first_word;
    const char *const *argv, *const *validate; // WB_WORDS(...)
    const char *const *env;                    // WB_WORDS(name, value, ...)
    wb_value *mode, *atime, *mtime;            // values, since 0 is not the same as unset: wb_int(0644)
    const wb_http *http;
    const wb_tls *tls;
} wb_op;

typedef struct {
    wb_error *error; // NULL if it went well
    wb_span data, out, err; // content; a command's stdout and stderr
    const char *digest, *path, *backup;
    int64_t rc, handle;
    bool changed;
    wb_value *info, *entries, *paths, *http, *identity, *value; // as in wb_get(result.info, "size")
} wb_result;

wb_result wb_run(wb_op op);
wb_result *wb_batch(const wb_op *ops, size_t count); // one round trip, and a result for each

// Streams

// A socket that stays open until it is closed or the request ends. Each call is a round trip.
// Start with, say: wb_stream stream = {.timeout = 30};
typedef struct {
    double timeout;  // seconds, for each operation; 0 is no limit
    bool controller; // connect from there, and not from the target
    int64_t number;  // wb_stream_open sets it
} wb_stream;

wb_error *wb_stream_open(wb_stream *stream, const char *address); // host:port, or the path of a unix socket
wb_error *wb_stream_send(const wb_stream *stream, wb_span data);  // all of it
// Waits for at least one byte. Its .data has up to limit (0 is 64 KiB), and is empty once the peer has closed.
wb_result wb_stream_receive(const wb_stream *stream, size_t limit);
// Encrypts the rest of the stream. Its .data is the peer's certificate in DER.
wb_result wb_stream_start_tls(const wb_stream *stream, wb_tls tls);
wb_error *wb_stream_close(const wb_stream *stream);
// Aims an operation at the stream, to put it in a batch or to send a handle.
wb_op wb_stream_op(const wb_stream *stream, wb_op op);

// Entry points

// One run of a module on one host.
typedef struct {
    const char *name;
    const char *host, *delegate; // the inventory name, and any host that stands in as the target
    wb_value *options;           // checked against the manifest, with defaults filled in
    wb_value *given;             // the names of those that the task itself set
    bool check, diff;
    int64_t verbosity, async;
    wb_value *result; // a dict, reported even if the module fails
} wb_task;

void wb_changed(wb_task *task);
// Shows a change under --diff. Before and after are both text or both dicts.
void wb_add_diff(wb_task *task, const char *header, wb_value *before, wb_value *after);
// Makes another module carry out the task once this one has returned.
void wb_hand_over(const char *module, wb_value *options);

// One use of a filter, test or lookup.
typedef struct {
    const char *name;
    wb_value *args;    // a filter's or test's input and then its arguments, or a lookup's terms
    wb_value *options; // keyword arguments
    wb_value *result;  // set it: a filter's value, a test's bool or a lookup's list
} wb_call;

// An argument that may be given by position (the input is 0) or by name, or NULL.
wb_value *wb_arg(const wb_call *call, size_t position, const char *name);

// An entry has its name in the manifest and one function, which returns NULL unless it fails.
typedef struct {
    const char *name;
    wb_error *(*module)(wb_task *task);
    wb_error *(*filter)(wb_call *call), *(*test)(wb_call *call), *(*lookup)(wb_call *call);
} wb_entry;

// Lists the entry points: WB_PLUGIN({"motd", .module = motd}, {"slug", .filter = slug});
#define WB_PLUGIN(...) const wb_entry wb_entries[] = {__VA_ARGS__, {0}}
extern const wb_entry wb_entries[];

#endif
