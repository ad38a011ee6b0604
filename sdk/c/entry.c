// What entry points are given, and how their answers become a response.
#include "internal.h"
#include <stdio.h>
#include <string.h>

static wb_value *response;

static void append_to(wb_value *dict, const char *key, wb_value *item) {
    if (!wb_get(dict, key)) wb_set(dict, key, wb_list());
    wb_append(wb_get(dict, key), item);
}

void wb_warn(const char *format, ...) {
    WB_FORMAT(text, format);
    append_to(response, "warnings", wb_text(text));
}

void wb_changed(wb_task *task) { wb_set(task->result, "changed", wb_bool(true)); }

void wb_add_diff(wb_task *task, const char *header, wb_value *before, wb_value *after) {
    if (!task->diff) return;
    wb_value *diff = wb_dict();
    wb_set(diff, "before_header", wb_text(header));
    wb_set(diff, "after_header", wb_text(header));
    wb_set(diff, "before", before);
    wb_set(diff, "after", after);
    append_to(task->result, "diff", diff);
}

void wb_hand_over(const char *module, wb_value *options) {
    wb_value *handover = wb_dict();
    wb_set(handover, "module", wb_text(module));
    wb_set(handover, "options", options);
    wb_set(response, "handover", handover);
}

wb_value *wb_arg(const wb_call *call, size_t position, const char *name) {
    return position < wb_count(call->args) ? wb_at(call->args, position) : wb_get(call->options, name);
}

static wb_value *field_or(const wb_value *request, const char *name, wb_value *(*empty)(void)) {
    wb_value *field = wb_get(request, name);
    return wb_count(field) ? field : empty();
}

static wb_error *run_module(wb_error *(*run)(wb_task *), const wb_value *request) {
    wb_task task = {
        .name = wb_as_text(wb_get(request, "name")),
        .host = wb_as_text(wb_get(request, "host")),
        .delegate = wb_as_text(wb_get(request, "delegate")),
        .options = field_or(request, "options", wb_dict),
        .given = field_or(request, "given", wb_list),
        .check = wb_as_bool(wb_get(request, "check")),
        .diff = wb_as_bool(wb_get(request, "diff")),
        .verbosity = wb_as_int(wb_get(request, "verbosity")),
        .async = wb_as_int(wb_get(request, "async")),
        .result = wb_dict(),
    };
    wb_error *error = run(&task);
    wb_set(response, "value", task.result);
    return error;
}

static wb_error *run_function(wb_error *(*run)(wb_call *), const wb_value *request) {
    wb_call call = {
        .name = wb_as_text(wb_get(request, "name")),
        .args = field_or(request, "args", wb_list),
        .options = field_or(request, "options", wb_dict),
    };
    wb_error *error = run(&call);
    if (!error) wb_set(response, "value", call.result);
    return error;
}

static wb_error *dispatch(const wb_value *request) {
    const char *kind = wb_as_text(wb_get(request, "kind")), *name = wb_as_text(wb_get(request, "name"));
    for (const wb_entry *entry = wb_entries; entry->name; entry++) {
        if (strcmp(entry->name, name)) continue;
        if (entry->module && !strcmp(kind, "module")) return run_module(entry->module, request);
        if (entry->filter && !strcmp(kind, "filter")) return run_function(entry->filter, request);
        if (entry->test && !strcmp(kind, "test")) return run_function(entry->test, request);
        if (entry->lookup && !strcmp(kind, "lookup")) return run_function(entry->lookup, request);
    }
    wb_error *error = wb_fail("the plugin registers no %s named %s", kind, name);
    error->code = "invalid";
    return error;
}

wb_span wb_respond(const char *request) {
    response = wb_dict();
    wb_last_stream = 0;
    wb_error *error = dispatch(wb_decode(request));
    if (error) {
        wb_value *failure = wb_dict();
        wb_set(failure, "code", wb_text(error->code));
        wb_set(failure, "message", wb_text(error->message));
        wb_set(response, "error", failure);
    }
    fflush(stdout); // nothing exits, so nothing else would
    return wb_encode(response);
}
