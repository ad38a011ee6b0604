// Operations on their way to the host, and their results.
#include "internal.h"
#include <string.h>

static const char *const op_names[] = {
    [WB_OP_STAT] = "stat",         [WB_OP_READ] = "read",           [WB_OP_LIST] = "list",
    [WB_OP_GLOB] = "glob",         [WB_OP_RESOLVE] = "resolve",     [WB_OP_WHICH] = "which",
    [WB_OP_IDENTITY] = "identity", [WB_OP_ENV] = "env",             [WB_OP_WRITE] = "write",
    [WB_OP_MKDIR] = "mkdir",       [WB_OP_REMOVE] = "remove",       [WB_OP_LINK] = "link",
    [WB_OP_RENAME] = "rename",     [WB_OP_ATTRS] = "attrs",         [WB_OP_TEMP] = "temp",
    [WB_OP_EXEC] = "exec",         [WB_OP_HTTP] = "http",           [WB_OP_CONNECT] = "connect",
    [WB_OP_SOURCE] = "source",     [WB_OP_RECONNECT] = "reconnect", [WB_OP_RENDER] = "render",
    [WB_OP_SAVE] = "save",         [WB_OP_VAR] = "var",             [WB_OP_LOG] = "log",
    [WB_OP_SLEEP] = "sleep",
    [WB_OP_STREAM_OPEN] = "stream_open", [WB_OP_STREAM_SEND] = "stream_send", [WB_OP_STREAM_RECEIVE] = "stream_receive",
    [WB_OP_STREAM_TLS] = "stream_tls",   [WB_OP_STREAM_CLOSE] = "stream_close",
};

// Copies a field that is set from the struct `in` to the dict `out`.
#define COPY(field, convert) if (in->field) wb_set(out, #field, convert(in->field))

static wb_value *words(const char *const *word) {
    wb_value *list = wb_list();
    while (*word) wb_append(list, wb_text(*word++));
    return list;
}

static wb_value *value_of_pair(const char *const *pair) {
    if (!pair[1]) wb_panic("the name %s has no value", pair[0]);
    return wb_text(pair[1]);
}

static wb_value *environment(const char *const *pair) {
    wb_value *dict = wb_dict();
    for (; *pair; pair += 2) wb_set(dict, pair[0], value_of_pair(pair));
    return dict;
}

static wb_value *headers(const char *const *pair) {
    wb_value *list = wb_list();
    for (; *pair; pair += 2) {
        wb_value *header = wb_dict();
        wb_set(header, "name", wb_text(pair[0]));
        wb_set(header, "value", value_of_pair(pair));
        wb_append(list, header);
    }
    return list;
}

static wb_value *from_http(const wb_http *in) {
    wb_value *out = wb_dict();
    COPY(url, wb_text); COPY(method, wb_text); COPY(headers, headers); COPY(socket, wb_text);
    COPY(ca_file, wb_text); COPY(client_cert, wb_text); COPY(client_key, wb_text);
    COPY(insecure, wb_bool); COPY(no_proxy, wb_bool);
    return out;
}

static wb_value *from_tls(const wb_tls *in) {
    wb_value *out = wb_dict();
    COPY(server_name, wb_text); COPY(ca_file, wb_text); COPY(client_cert, wb_text); COPY(client_key, wb_text);
    COPY(insecure, wb_bool); COPY(any_name, wb_bool);
    return out;
}

static wb_value *from_op(const wb_op *in) {
    if (in->op < WB_OP_STAT || in->op >= WB_LENGTH(op_names)) wb_panic("an operation needs one of WB_OP_* as its .op");
    wb_value *out = wb_dict();
    wb_set(out, "op", wb_text(op_names[in->op]));
    COPY(path, wb_text); COPY(from, wb_text); COPY(name, wb_text); COPY(checksum, wb_text);
    COPY(owner, wb_text); COPY(group, wb_text); COPY(if_digest, wb_text); COPY(dir, wb_text);
    COPY(carry, wb_text);
    COPY(detach, wb_text); COPY(address, wb_text); COPY(option, wb_text); COPY(host, wb_text);
    COPY(handle, wb_int); COPY(offset, wb_int); COPY(limit, wb_int); COPY(depth, wb_int); COPY(index, wb_int);
    COPY(controller, wb_bool); COPY(follow, wb_bool); COPY(backup, wb_bool); COPY(in_place, wb_bool);
    COPY(parents, wb_bool); COPY(recursive, wb_bool); COPY(hard, wb_bool); COPY(query, wb_bool);
    COPY(raw, wb_bool); COPY(first_word, wb_bool); COPY(timeout, wb_float);
    COPY(argv, words); COPY(validate, words); COPY(env, environment); COPY(http, from_http);
    COPY(stream, wb_int); COPY(tls, from_tls);
    COPY(mode, ); COPY(atime, ); COPY(mtime, );
    if (in->data.size) wb_set(out, "data", wb_from_span(WB_TEXT, in->data));
    return out;
}

static wb_error *to_error(const wb_value *in) {
    if (!wb_count(in)) return NULL;
    wb_error *error = wb_alloc(sizeof *error);
    *error = (wb_error){wb_as_text(wb_get(in, "code")), wb_as_span(wb_get(in, "message")).data};
    return error;
}

static wb_result to_result(const wb_value *in) {
    return (wb_result){
        .error = to_error(wb_get(in, "error")),
        .data = wb_as_span(wb_get(in, "data")),
        .out = wb_as_span(wb_get(in, "stdout")),
        .err = wb_as_span(wb_get(in, "stderr")),
        .digest = wb_as_text(wb_get(in, "digest")),
        .path = wb_as_text(wb_get(in, "path")),
        .backup = wb_as_text(wb_get(in, "backup")),
        .rc = wb_as_int(wb_get(in, "rc")),
        .handle = wb_as_int(wb_get(in, "handle")),
        .changed = wb_as_bool(wb_get(in, "changed")),
        .info = wb_get(in, "info"),
        .entries = wb_get(in, "entries"),
        .paths = wb_get(in, "paths"),
        .http = wb_get(in, "http"),
        .identity = wb_get(in, "identity"),
        .value = wb_get(in, "value"),
    };
}

wb_result *wb_batch(const wb_op *ops, size_t count) {
    wb_value *batch = wb_dict(), *list = wb_list();
    for (size_t i = 0; i < count; i++) wb_append(list, from_op(&ops[i]));
    wb_set(batch, "ops", list);
    wb_value *answers = wb_get(wb_decode(wb_exchange(wb_encode(batch))), "results");
    wb_result *results = wb_alloc(count * sizeof *results);
    for (size_t i = 0; i < count; i++) results[i] = to_result(wb_at(answers, i));
    return results;
}

wb_result wb_run(wb_op op) { return *wb_batch(&op, 1); }

void wb_log(const char *format, ...) {
    WB_FORMAT(text, format);
    wb_run((wb_op){WB_OP_LOG, .name = text});
}

wb_error *wb_fail(const char *format, ...) {
    WB_FORMAT(text, format);
    wb_error *error = wb_alloc(sizeof *error);
    *error = (wb_error){"failed", text};
    return error;
}

bool wb_error_is(const wb_error *error, const char *code) { return error && !strcmp(error->code, code); }
